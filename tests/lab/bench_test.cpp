// Sweeps, their plots, and steady-state benchmarks.
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>

#include "tests/lab/running.h"
#include "tests/support/java.h"
#include "tools/lab/statistics.h"
#include "tools/lab/sweep.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/plot.h"

namespace demi::lab {
namespace {

using host::Outcome;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Words names_in(const Comparison& comparison) {
  Words names;
  for (const Variant& cell : comparison.cells) names.push_back(cell.name);
  return names;
}

TEST(Range, CountsStepsOrMultipliesAndEndsAtItsEnd) {
  EXPECT_THAT(values_of("default,1..3,9"), ElementsAre("default", "1", "2", "3", "9"));
  EXPECT_THAT(values_of("10..35+10"), ElementsAre("10", "20", "30", "35"));
  EXPECT_THAT(values_of("25..200"), ElementsAre("25", "50", "100", "200"));
  EXPECT_THAT(values_of("0..9x3"), ElementsAre("0", "1", "3", "9"));
  EXPECT_THAT(values_of("1..4x1.5"), ElementsAre("1", "2", "3", "4"));
  EXPECT_THAT(values_of("64m..1gx4"), ElementsAre("64m", "256m", "1g"));
  EXPECT_THAT(values_of("0.1..0.4+0.1"), ElementsAre("0.1", "0.2", "0.3", "0.4"));
  EXPECT_THAT(values_of("-1..1,../a,a..b"), ElementsAre("-1", "0", "1", "../a", "a..b"));
  for (const char* bad : {"5..1", "1..", "1..z", "1..9+0", "1..9x1", "1..9+", "-9..9x2", "1..1000+1"})
    EXPECT_THROW(values_of(bad), std::runtime_error) << bad;
}

TEST(Sweep, GivesEachJavaTheFlagsThatItTakes) {
  std::string classes = test::compile_java(R"(class Main {
  public static void main(String[] args) { System.exit(Integer.getInteger("size", 0) > 0 ? 0 : 3); }
})");
  auto result = result_of<Comparison>({"compare", "-n", "1", "--vary", "Dsize=1..2", "--vary", "warm-heat=48", "--peer",
                                       test::jdk_tool(".."), "-cp", classes, "Main"});
  EXPECT_THAT(result.axes, ElementsAre("vm", "Dsize", "warm-heat"));
  EXPECT_THAT(names_in(result),
              ElementsAre("Dsize=1 warm-heat=48", "Dsize=2 warm-heat=48", testing::MatchesRegex("java-[0-9].* Dsize=1"),
                          testing::MatchesRegex("java-[0-9].* Dsize=2")));
  EXPECT_THAT(result.cells.at(1).flags, ElementsAre("-Dsize=2", "--warm-heat=48"));
  EXPECT_THAT(result.cells.at(3).flags, ElementsAre("-Dsize=2"));
  std::vector<std::vector<size_t>> groups;
  for (const Group& group : groups_of(result)) groups.push_back(group.cells);
  EXPECT_THAT(groups, ElementsAre(ElementsAre(0, 2), ElementsAre(1, 3), ElementsAre(0, 1), ElementsAre(2, 3)));
  EXPECT_THAT(lab({"compare", "--peer", "/no/java", "Main"}).err, HasSubstr("/no/java is no java"));
}

Comparison sweep() {
  Comparison comparison;
  comparison.axes = {"vm", "mode", "size"};
  auto add = [&](const Words& values, double ms) {
    Variant& cell = comparison.cells.emplace_back();
    cell.values = values;
    cell.samples = {ms - 2, ms, ms + 2};
    summarize(cell);
  };
  for (const char* mode : {"<a>", "b"}) {
    for (int size : {100, 1, 10})
      add({"demi", mode, std::to_string(size)}, (mode[0] == 'b' ? 20 : 10) + 5 * std::log10(size));
  }
  add({"java", "", ""}, 38);
  return comparison;
}

TEST(Plot, HasACurveForEachOtherValueAndALevelForJava) {
  Comparison comparison = sweep();
  std::vector<Plot> plots = plots_of(comparison);
  ASSERT_EQ(plots.size(), 1);
  ASSERT_EQ(plots[0].curves.size(), 3);
  // The sizes lie on a logarithmic axis, and the times on one from 0 to 40.
  EXPECT_THAT(plots[0].curves[1].points.at(1),
              testing::FieldsAre(0.5, 25.0 / 40, 23.0 / 40, 27.0 / 40, &comparison.cells[5]));
  EXPECT_TRUE(plots[0].curves[2].is_level);
  std::string text = to_text(view_of(comparison).tables, false);
  EXPECT_THAT(text, AllOf(HasSubstr("● mode=<a>   ○ mode=b   ■ java"), testing::ContainsRegex("10 ┤ ●"),
                          testing::ContainsRegex("1 +10 +100\n")));
  EXPECT_THAT(to_page({{"", {comparison}}}),
              AllOf(HasSubstr(">mode=&lt;a&gt;</text>"), HasSubstr("25.00 ms (23.00 to 27.00)"), Not(HasSubstr("●"))));
}

TEST(Plot, SurvivesWhateverAFileHolds) {
  for (double time : {0.0, -1.0, 1e-300, 1e-5, 1e14, 1e300}) {
    for (const Words& values : {Words{}, {"", "", "1"}, {"", "", "-1"}, {"", "", std::string(300, '9') + "g"}}) {
      Comparison comparison = sweep();
      Variant& cell = comparison.cells[0];
      cell.values = values;
      cell.low = cell.median = cell.high = time;
      EXPECT_THAT(to_page({{"", {comparison}}}), HasSubstr("By size"));
    }
  }
}

// Reads series as in recorded/warm-ups.txt, and stops in each where a process would.
constexpr const char* kDetector = R"(
class Main {
  public static void main(String[] args) throws Exception {
    for (String line : new String(System.in.readAllBytes()).split("\n")) {
      String[] words = line.split(" ");
      SteadyState series = new SteadyState();
      long total = 0;
      for (int i = 1; i < words.length; i++) {
        String[] parts = words[i].split(",");
        long nanos = Long.parseLong(parts[0]) * 1000;
        series.slices.add(new SteadyState.Slice(nanos, Long.parseLong(parts[1]), Double.parseDouble(parts[2]), Long.parseLong(parts[3]) << 20));
        total += nanos;
        if (total >= 500_000_000 && series.isTimeToLook() && series.isSettled()) break;
      }
      System.out.println(words[0] + " " + (series.isSettled() ? series.nanosPerOperation() : 0) + " " + series.warmUpNanos() / 1e6);
    }
  }
})";

struct Detected {
  // Zero if it never settled.
  double ns, warm_up_ms;
};

std::map<std::string, Detected> detect(const std::string& series) {
  std::string classes =
      test::compile_java(host::read_file(test::source_path("tools/lab/SteadyState.java")) + kDetector);
  Outcome outcome = test::run({.words = {test::jdk_tool("java"), "-cp", classes, "demilab.Main"}, .input = series});
  EXPECT_EQ(outcome.err, "");
  std::map<std::string, Detected> detected;
  for (const std::string& line : host::split(outcome.out, '\n')) {
    Words words = host::split(line, ' ');
    detected[words.at(0)] = {std::stod(words.at(1)), std::stod(words.at(2))};
  }
  return detected;
}

TEST(WarmUp, IsDetectedInSimulatedSeries) {
  std::mt19937 random(1);
  std::string text;
  // Five seconds of slices. A pause adds to a slice's time, but not to its best pace.
  auto add = [&](const std::string& name, auto pace, int paused_every = 1000, int growing_until = 0) {
    text += name;
    for (int slice = 1; slice <= 500; ++slice) {
      double best = pace(slice) * (1 + static_cast<double>(random() % 100) / 5000);
      int micros = slice % paused_every == 0 ? 20'000 : 10'000;
      text += " " + std::to_string(micros) + "," + std::to_string(std::lround(1e7 / best)) + "," +
              std::to_string(best) + "," + std::to_string(std::min(slice, growing_until));
    }
    text += "\n";
  };
  auto flat = [](int) { return 100.0; };
  add("flat", flat);
  add("tiers", [](int slice) { return slice < 10 ? 5000.0 : slice < 40 ? 300.0 : 100.0; });
  add("fading", [](int slice) { return 100 + 900 * std::exp(-slice / 20.0); });
  add("deoptimized", [](int slice) { return slice < 30 ? 50.0 : 100.0; });
  add("collecting", flat, 4);
  add(
      "heap", [](int slice) { return slice < 80 ? 500.0 : 100.0; }, 1000, 80);
  add("faster", [](int slice) { return 1000 / std::pow(slice, 0.2); });
  add("slower", [](int slice) { return 100 * std::pow(slice, 0.2); });
  add("leaking", flat, 1000, 500);

  std::map<std::string, Detected> detected = detect(text);
  for (const char* name : {"flat", "tiers", "fading", "deoptimized", "heap"})
    EXPECT_NEAR(detected.at(name).ns, 101, 2) << name;
  EXPECT_NEAR(detected.at("collecting").ns, 126, 3);
  for (const char* name : {"faster", "slower", "leaking"}) EXPECT_EQ(detected.at(name).ns, 0) << name;
  EXPECT_EQ(detected.at("flat").warm_up_ms, 0);
  EXPECT_EQ(detected.at("tiers").warm_up_ms, 390);
}

TEST(WarmUp, IsDetectedInRecordedSeries) {
  std::map<std::string, Detected> detected =
      detect(host::read_file(test::source_path("tests/lab/recorded/warm-ups.txt")));
  // Each is within a fifth of the mean of its recording's second half.
  for (const auto& [name, ns] :
       {std::pair("demi-format", 254), {"demi-plus", 1075}, {"java-format", 521}, {"java-plus", 1087}})
    EXPECT_NEAR(detected.at(name).ns, ns, ns / 5.0) << name;
  EXPECT_GT(detected.at("demi-plus-busy").ns, 0);
  EXPECT_EQ(detected.at("demi-leak").ns, 0);
  EXPECT_EQ(detected.at("java-leak").ns, 0);
}

const Words kBriefly{"bench", "-n", "1", "--min-time=0", "--max-time=0"};

TEST(Bench, TimesPublicMethodsAndNamesWhatGoesWrong) {
  std::string classes = test::compile_java(R"(
public class Main {
  int calls;
  boolean wasTimed;
  public double asleep() throws Exception { Thread.sleep(2); return Math.sqrt(calls + 2); }
  public int changes() { return wasTimed() ? 2 : 1; }
  public static void exits() { System.exit(0); }
  public Object throwsLater() { if (++calls > 5) throw new IllegalStateException("worn out"); return this; }
  boolean wasTimed() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) wasTimed |= frame.getMethodName().equals("measure");
    return wasTimed;
  }
  public int takes(int parameter) { return parameter; }
  @Override public String toString() { return ""; }
})");
  auto result = result_of<Benchmarks>(kBriefly + Words{"-cp", classes, "Main"}, 1);
  ASSERT_THAT(names_in(result), ElementsAre("asleep", "changes", "exits", "throwsLater"));
  EXPECT_GE(result.cells[0].median, 2e6);
  EXPECT_GT(result.cells[0].floor_ns, 0);
  EXPECT_EQ(result.cells[1].status, "differs");
  EXPECT_THAT(result.cells[1].problem, HasSubstr("changes returned 1 at first, but changes returned 2 in the end"));
  EXPECT_THAT(result.cells[2].problem, HasSubstr("exits called System.exit"));
  EXPECT_EQ(result.cells[3].status, "crashed");
  EXPECT_THAT(result.cells[3].problem, HasSubstr("IllegalStateException: worn out at Main.throwsLater(Main.java:8)"));
  EXPECT_THAT(lab(kBriefly + Words{"--method=takes", "-cp", classes, "Main"}).err,
              HasSubstr("no method takes that takes nothing and is not private; it has asleep, "));
}

TEST(Bench, RepeatsMainAndHoldsItsOutputAgainstJavas) {
  std::string classes = test::compile_java(R"(
public class Main {
  static int helper() { return 1; }
  public static void main(String[] args) { System.out.println(System.getProperty(args[0])); }
})");
  auto result = result_of<Benchmarks>(kBriefly + Words{"--java", "-cp", classes, "--", "Main", "java.vm.name"}, 1);
  EXPECT_THAT(names_in(result), ElementsAre("main demi", "main java"));
  EXPECT_THAT(result.cells, Contains(testing::Field(&Variant::problem, HasSubstr("OpenJDK"))).Times(1));
}

TEST(Bench, SaysThatItNeverSettled) {
  std::string classes = test::compile_java(R"(
public class Main {
  long longest;
  // Each operation is longer than every one before it, however busy the machine was then.
  public void slows() throws Exception {
    long start = System.nanoTime();
    Thread.sleep(3 + longest / 1_000_000 * 51 / 50);
    longest = System.nanoTime() - start;
  }
})");
  auto result = result_of<Benchmarks>(kBriefly + Words{"-cp", classes, "Main"});
  EXPECT_EQ(result.cells.at(0).status, "unsettled");
  EXPECT_THAT(to_text(view_of(result).tables, false),
              AllOf(HasSubstr("never settled in 1 of 1"), HasSubstr("Never settled within")));
  EXPECT_THAT(to_csv(view_of(result).records), testing::StartsWith("name,ns_per_op,"));
}

}  // namespace
}  // namespace demi::lab
