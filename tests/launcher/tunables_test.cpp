// Each tunable is a flag, and no value in its range changes a result.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <sstream>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// A line of --list-tunables.
struct Row {
  std::string flag, initial, least, most;
  bool has_only_powers_of_two;
};

std::vector<Row> listed_rows() {
  std::vector<Row> rows;
  for (const std::string& line : host::split(run_demi({"--list-tunables"}).out, '\n')) {
    std::string setting, range;
    if (!line.starts_with("  --") || !(std::istringstream(line) >> setting >> range)) continue;
    Words parts = host::split(setting, '=');
    size_t dots = range.find("..");
    rows.push_back(
        {parts[0], parts[1], range.substr(0, dots), range.substr(dots + 2), line.ends_with("power of two.")});
  }
  return rows;
}

double number(const std::string& text) {
  return std::stod(text) * (text.ends_with('k') ? 1 << 10 : text.ends_with('m') ? 1 << 20 : 1);
}

// An end of the range, or what lies between an end and the default. It is whole unless the row shows a fraction.
std::string random_value(const Row& row, std::mt19937& random) {
  const std::string& end = random() % 2 == 0 ? row.least : row.most;
  if (random() % 2 == 0) return end;
  double value = std::lerp(number(row.initial), number(end), std::pow(random() % 100 / 100.0, 3));
  if ((row.initial + row.least + row.most).find('.') != std::string::npos) return std::to_string(value);
  return std::to_string(std::llround(row.has_only_powers_of_two ? std::exp2(std::round(std::log2(value))) : value));
}

// Something for each group of tunables. Its receivers and paths change half way.
const char* const kDemanding = R"(
import java.math.BigInteger;
import java.util.*;
import java.util.function.*;
public class Main {
  interface Shape { int area(); }
  record Square(int side) implements Shape { public int area() { return side * side; } }
  record Box(int w, int h) implements Shape { public int area() { return w * h; } }
  record Pair(Shape a, Shape b) implements Shape { public int area() { return a.area() + b.area(); } }
  static Shape shape(int i, int kinds) {
    switch (i % kinds) {
      case 0: return new Square(i);
      case 1: return new Box(i, 3);
      case 2: return new Pair(shape(i / 3, 2), new Square(2));
      case 3: return () -> i;
      case 4: return () -> -i;
      case 5: return () -> 7;
      case 6: return () -> i / 3;
      case 7: return () -> i * 15;
      case 8: return () -> i ^ 5;
      default: return () -> 100 / (i % 7);
    }
  }
  static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
  static long loops(int[] a, double[][] m, int n, boolean flip) {
    long sum = 0;
    for (int i = 0; i < n; i++) a[i] = a[i] * 3 + i;
    for (int i = 0; i < n; i++) sum += flip ? a[i] : i == 0 ? 1 : a[i - 1];
    for (long i = 0; i < n; i++) sum += a[(int) i] > 0 ? i : 2;
    for (int i = 0; i < m.length; i++) {
      double row = 0;
      for (int j = 0; j < m[i].length; j++) row += m[i][j] * (i + 0.1);
      m[i][0] = row / 1000;
    }
    int[] few = {n, n + 1, n + 2};
    for (int each : few.clone()) sum += each;
    return sum + (long) m[n % m.length][0];
  }
  static int counted;
  static void count() { for (int i = 0; i < 3000; i++) synchronized (Main.class) { counted++; } }

  public static void main(String[] args) throws Exception {
    Thread other = new Thread(Main::count);
    other.start();
    count();
    long sum = 0;
    int[] a = new int[150];
    double[][] m = new double[19][21];
    for (double[] row : m) Arrays.setAll(row, j -> j);
    Map<String, Object> kept = new HashMap<>();
    for (int i = 0; i < 3000; i++) {
      try {
        Shape shape = shape(i, i < 1000 ? 1 : i < 2000 ? 3 : 10);
        sum += shape.area() + (shape instanceof Square ? 1 : 0);
      } catch (ArithmeticException e) {
        sum++;
      }
      String key = ("key " + i % 300 + (i > 2500 ? "\u20ac" : "")).intern();
      kept.put(key, new int[i % 50 == 0 ? 40000 : i][]);
      sum += key.compareTo("key 150") + fib(i % 7) + BigInteger.valueOf(sum).shiftLeft(99).pow(2).bitCount();
      if (i % 10 == 0) sum += loops(a, m, i % 151, i > 1500);
    }
    other.join();
    System.out.println(sum + " " + counted + " " + kept.size());
  }
})";

void expect_right_result(const Words& settings) {
  static const std::string expected = run_main_on_java(kDemanding).out;
  ASSERT_THAT(expected, HasSubstr(" 6000 600"));
  Outcome outcome =
      run({.words = Words{"env", "DEMI_VERIFY_JIT=1", built("demi"), "--jit-sync", "--jit-threshold=600", "-Xmx32m"} +
                    settings + Words{"-cp", compile_java(kDemanding), "Main"}});
  EXPECT_EQ(outcome.out, expected) << outcome.err << testing::PrintToString(settings);
}

TEST(Tunables, NoEndOfARangeChangesAResult) {
  for (auto column : {&Row::initial, &Row::least, &Row::most}) {
    Words settings;
    for (const Row& row : listed_rows()) settings.push_back(row.flag + "=" + row.*column);
    EXPECT_GT(settings.size(), 150U);
    expect_right_result(settings);
  }
}

TEST(Tunables, AStrategyCopesWithItsSmallestCache) {
  expect_right_result({"--dispatch=binary", "--binary-search-classes=1"});
  expect_right_result({"--dispatch=global", "--global-cache-slots=16"});
}

// DEMI_TUNABLE_SEEDS asks for more than the usual few.
TEST(Tunables, NoMixtureChangesAResult) {
  const char* wanted = std::getenv("DEMI_TUNABLE_SEEDS");
  std::vector<Row> rows = listed_rows();
  for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 3); ++seed) {
    std::mt19937 random(seed);
    Words settings;
    for (const Row& row : rows) {
      // With all of them changed, some limit would nearly always keep the compiler from running.
      if (random() % 3 == 0) settings.push_back(row.flag + "=" + random_value(row, random));
    }
    SCOPED_TRACE(seed);
    expect_right_result(settings);
  }
}

TEST(Tunables, AFlagChangesItsPolicy) {
  const char* source = R"(
    public class Main {
      static int twice(int x) { return x * 2; }
      static int run(int x) { return twice(x) + 1; }
      public static void main(String[] args) { for (int i = 0; i < 1000; i++) run(i); }
    })";
  auto log = [&](const Words& flags) {
    return run_main(source, Words{"--jit-sync", "--log=jit,dispatch"} + flags).err;
  };
  const char* refusal = "Main.twice.*: it is too large for the quick tier";
  EXPECT_THAT(log({}), Not(ContainsRegex(refusal)));
  EXPECT_THAT(log({"--inline-trivial-bytes=3", "--inline-quick-bytes", "3"}), ContainsRegex(refusal));
  EXPECT_THAT(log({"--inline-trivial-bytes=3", "--inline-quick-bytes=3", "--inline-quick-bytes=1k"}),
              Not(ContainsRegex(refusal)));
}

TEST(Tunables, AValueOutsideTheRangeIsRefusedByName) {
  for (auto [flag, complaint] : {std::pair{"--profiled-classes=9", "a whole number from 1 to 8"},
                                 {"--profiled-classes=0", "a whole number from 1 to 8"},
                                 {"--warm-heat=1.5", "a whole number from 0 to 1m"},
                                 {"--warm-heat=", "a whole number from 0 to 1m"},
                                 {"--loop-alignment=48", "a power of two from 1 to 64"},
                                 {"--never-probability=0", "a number from 0.000001 to 0.5"},
                                 {"--cold-share=nan", "a number from 0 to 1"}}) {
    Outcome outcome = run_demi({flag, "Main"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.err, std::string("demi: ") + flag + ": expected " + complaint + "\n");
  }
  EXPECT_THAT(run_demi({"--warm-heat"}).err, HasSubstr("--warm-heat must be followed by a number"));
  EXPECT_THAT(run_demi({"--warm_heat=1", "Main"}).err, HasSubstr("unknown flag --warm_heat=1"));
}

}  // namespace
}  // namespace demi::test
