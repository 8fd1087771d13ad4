// Saved code is used when its premises hold, and each kind of premise is made to fail. Under --jit-sync nothing depends
// on the time, so the log shows what was used.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const char* const kTrustAtLeast = "--least-trusted-millis=1000000";
const char* const kTrustAtMost = "--most-trusted-millis=1000000";
const Words kSaving{"--jit-sync",           "--saved-code=on",
                    "--jit-threshold=1000", "--least-saved-code-bytes=1",
                    "--log=jit,deopt",      "--unsaved-code-divisor=1000000",
                    kTrustAtLeast,          kTrustAtMost};

// Nothing is inlined into main().
const Words kEachByItself{"-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Main.main"};

class SavedCode : public testing::Test {
 protected:
  // Its classes are put in one place, so that every source is the same program to the cache.
  Outcome demi(const std::string& source, const Words& flags, const Words& environment = {}) {
    std::filesystem::remove_all(classes.path());
    std::filesystem::copy(compile_java(source), classes.path());
    Words words = Words{built("demi")} + flags + Words{"-cp", classes.path(), "Main"};
    return run({words, "", Words{"XDG_CACHE_HOME=" + cache.path()} + environment});
  }

  // Returns the log, once the output has been compared with the interpreter's.
  std::string check(const std::string& source, const Words& flags = {}, const Words& environment = {}) {
    Outcome expected = demi(source, Words{"-Xint", "--no-cache"} + flags);
    Outcome found = demi(source, kSaving + flags, environment);
    EXPECT_EQ(expected.status, 0) << expected.err;
    EXPECT_EQ(found.status, 0);
    EXPECT_EQ(found.out, expected.out);
    return found.err;
  }

  std::string cached_bytes() {
    std::string all;
    for (const std::string& name : host::files_under(cache.path())) all += host::read_file(cache / name);
    return all;
  }

  host::TemporaryFolder cache;
  host::TemporaryFolder classes;
};

testing::Matcher<std::string> has_saved(const std::string& method) {
  return ContainsRegex("compiled " + method + " [^\n]*full: an earlier run has saved it");
}

std::string with(std::string source, std::string_view from, std::string_view to) {
  return source.replace(source.find(from), from.size(), to);
}

// It has each kind of address in its code: classes, mirrors, statics, slots of supertypes and of selectors, a jump
// table, objects, and functions of the VM. -Dshift moves them all.
const char* const kShapes = R"(
import java.util.*;
import java.util.function.*;

public class Main {
  interface Shape { int area(); }
  interface Marked {}
  static abstract class Base implements Shape { int side = 3; int scale() { return 2; } }
  static class Square extends Base implements Marked { public int area() { return side * side * scale(); } }
  static class Line extends Base { public int area() { return side + 100; } }
  static class Late extends Base { public int area() { return 7; } int scale() { return 50; } }
  record Pair(int left, Object right) {}
  static Object last;
  static final int[] TABLE = {1, 2, 3};
  static final List<IntUnaryOperator> STEPS = List.of(x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x - 2, x -> x / 2,
      x -> -x, x -> x % 77, x -> x << 1, x -> x >> 1, x -> ~x);

  static int work(Base shape, int i) {
    Pair pair = new Pair(i, Square.class);
    last = "n" + i;
    int sum = shape.scale() + (shape instanceof Marked ? 1 : 0) + ((Shape) shape).area() + TABLE[i % 3];
    switch (i * 31 >> 3 & 15) {
      case 0: sum += 3; break; case 1: sum *= 5; break; case 2: sum -= 7; break; case 3: sum ^= 9; break;
      case 4: sum += 11; break; case 5: sum *= 13; break; case 6: sum -= 17; break; case 7: sum ^= 19; break;
      case 8: sum += 23; break; case 9: sum *= 29; break; case 10: sum -= 31; break; case 11: sum ^= 37; break;
    }
    Integer boxed = sum;
    if (i < 0) sum += pair.toString().length();
    return STEPS.get(i % 10).applyAsInt(boxed + pair.left()) + last.toString().length();
  }

  public static void main(String[] args) throws Exception {
    if (Boolean.getBoolean("shift")) new TreeMap<>(Map.of(1, 2)).descendingKeySet().stream().sorted().toList();
    if (Boolean.getBoolean("early")) new Late();
    Base[] shapes = {new Square(), new Line()};
    long total = 0;
    for (int i = 0; i < 5000; i++) {
      total = total * 7 + work(shapes[i & 1], i);
      if (i % 2000 == 0) System.gc();
    }
    if (Boolean.getBoolean("odd")) total += work(shapes[0], -30);
    if (Boolean.getBoolean("late") || Boolean.getBoolean("early")) total += work(new Late(), 4);
    System.out.println(total + " " + last);
  }
})";

TEST_F(SavedCode, IsUsedWhereverItsRecordsNowLie) {
  EXPECT_THAT(check(kShapes), Not(HasSubstr("an earlier run")));
  EXPECT_THAT(check(kShapes), has_saved("Main.work"));
  EXPECT_THAT(check(kShapes, {"-Dshift=true"}), has_saved("Main.work"));
}

TEST_F(SavedCode, CallsThroughAnEntryThatNothingElseHasAskedFor) {
  const Words flags{"--devirtualize=none", "--inline=off"};
  check(kShapes, flags);
  EXPECT_THAT(check(kShapes, flags), has_saved("Main.work"));
}

TEST_F(SavedCode, DeoptimizesLikeAnyOther) {
  check(kShapes);
  std::string log = check(kShapes, {"-Dodd=true", "-Dshift=true"});
  EXPECT_THAT(log, has_saved("Main.work"));
  EXPECT_THAT(log, ContainsRegex("deopt[^\n]*Main.work"));
}

TEST_F(SavedCode, RestsOnTheHierarchyOfThisRun) {
  check(kShapes);
  EXPECT_THAT(check(kShapes, {"-Dlate=true"}), ContainsRegex("Main.work[^\n]*Main.Late was loaded"));
  std::filesystem::remove_all(cache / "demi");
  check(kShapes);
  EXPECT_THAT(check(kShapes, {"-Dearly=true"}), Not(has_saved("Main.work")));
}

TEST_F(SavedCode, IsNotUsedForOtherClassesFlagsOrProcessors) {
  check(kShapes);
  EXPECT_THAT(check(with(kShapes, "side + 100", "side + 101")), Not(has_saved("Main.work")));
  EXPECT_THAT(check(with(kShapes, "{ int side = 3;", "{ long first = 9; int side = 3;")), Not(has_saved("Main.work")));
  EXPECT_THAT(check(kShapes, {"--inline=off"}), Not(HasSubstr("an earlier run")));
  EXPECT_THAT(check(kShapes, {"--profiled-classes=1"}), Not(HasSubstr("an earlier run")));
  EXPECT_THAT(check(kShapes, {}, {"DEMI_BASELINE_CPU=1"}), Not(HasSubstr("an earlier run")));
  EXPECT_THAT(check(kShapes), has_saved("Main.work"));
}

const char* const kConstants = R"(
import java.lang.invoke.*;

public class Main {
  static boolean has(String name) { return Boolean.getBoolean(name); }
  static final int NUMBER = Integer.getInteger("number", 5);
  static final Object THING = has("class") ? new StringBuffer("b") : has("null") ? null : new StringBuilder("a");
  static final Object ONE = new Object(), OTHER = has("same") ? ONE : new Object();
  static final Object TWIN = has("apart") ? new Object() : ONE;
  static final int[] ARRAY = new int[Integer.getInteger("length", 4)];
  static final Class<?> TYPE = has("type") ? String.class : Integer.class;
  static final MethodHandle HANDLE;
  static {
    try {
      HANDLE = MethodHandles.lookup().findStatic(Main.class, has("handle") ? "thrice" : "twice", MethodType.methodType(int.class, int.class));
    } catch (ReflectiveOperationException e) { throw new Error(e); }
  }
  static int twice(int x) { return 2 * x; }
  static int thrice(int x) { return 3 * x; }

  static int number(int i) { return i * NUMBER; }
  static int thing(int i) { return THING instanceof StringBuilder ? i : -i; }
  static int identity(int i) { return (ONE == OTHER ? i : 1) + (ONE == TWIN ? 3 * i : 2); }
  static int length(int i) { return ARRAY.length + i; }
  static int type(int i) { return TYPE.isInstance("") ? i : 0; }
  static int handle(int i) throws Throwable { return (int) HANDLE.invokeExact(i); }

  public static void main(String[] args) throws Throwable {
    long total = 0;
    for (int i = 0; i < 3000; i++) total = total * 7 + number(i) + thing(i) + identity(i) + length(i) + type(i) + handle(i);
    System.out.println(total);
  }
})";

TEST_F(SavedCode, ChecksEveryConstantThatItHasFolded) {
  check(kConstants, kEachByItself);
  const std::pair<const char*, const char*> changes[] = {
      {"number=6", "number"},     {"class=true", "thing"}, {"null=true", "thing"}, {"same=true", "identity"},
      {"apart=true", "identity"}, {"length=5", "length"},  {"type=true", "type"},  {"handle=true", "handle"}};
  std::string unchanged = check(kConstants, kEachByItself);
  for (auto [property, method] : changes) {
    EXPECT_THAT(unchanged, has_saved(std::string("Main.") + method));
    EXPECT_THAT(check(kConstants, kEachByItself + Words{std::string("-D") + property}),
                Not(has_saved(std::string("Main.") + method)))
        << property;
  }
}

const char* const kSecrets = R"(
public class Main {
  static final long NUMBER = Long.getLong("number");
  static final String WORD = System.getProperty("word");
  static long number(int i) { return i ^ NUMBER; }
  static int word(String other) { return other.equals(WORD) ? 1 : ("<" + WORD + other).hashCode(); }
  public static void main(String[] args) {
    long total = 0;
    for (int i = 0; i < 100; i++) total += Long.numberOfTrailingZeros(i);
    for (int i = 0; i < 3000; i++) total += number(i) + word(i % 2 == 0 ? "12345678" : "abc");
    System.out.println(total);
  }
})";

TEST_F(SavedCode, HoldsNoDataOfARunButItsProfileLeadsStraightToTheFullTier) {
  // The number's bytes are "SECRET!!".
  const Words secrets = kEachByItself + Words{"-Dnumber=2387281972195837267", "-Dword=swordfis"};
  check(kSecrets, secrets);
  std::string log = check(kSecrets, secrets);
  EXPECT_THAT(log, HasSubstr("an earlier run"));
  EXPECT_THAT(log, ContainsRegex("compiled Main.number [^\n]*full:"));
  EXPECT_THAT(log, Not(ContainsRegex("compiled Main.number [^\n]*quick:")));
  EXPECT_THAT(cached_bytes(), Not(HasSubstr("SECRET!!")));
  EXPECT_THAT(cached_bytes(), Not(HasSubstr("swordfis")));
  check(kSecrets, kEachByItself + Words{"-Dnumber=1", "-Dword=12345678"});
}

// The pauses give the compiler's thread, which resolves ahead of the program, time to go wrong.
const char* const kOrder = R"(
import java.util.function.*;

public class Main {
  static class Lazy { static int value = 4; static { System.out.println("initialized"); } }
  public static class Helper { static int peek() { return 3; } }
  public static class Guest implements IntUnaryOperator { public int applyAsInt(int i) { return Helper.peek() + i; } }
  static int work(int i) { return i % 2 == 0 ? i : Lazy.value; }
  static int text(int i) { return "only here".length() + i; }
  static class Own extends ClassLoader {
    Class<?> define(String name) throws Exception {
      byte[] file = getResourceAsStream(name + ".class").readAllBytes();
      return defineClass(name, file, 0, file.length);
    }
  }
  public static void main(String[] args) throws Exception {
    Class.forName("Main$Lazy", false, Main.class.getClassLoader());
    Own own = new Own();
    if (!Boolean.getBoolean("apart")) own.define("Main$Helper");
    Class.forName("Main$Helper", true, own);
    var guest = (IntUnaryOperator) own.define("Main$Guest").getConstructor().newInstance();
    long total = 0;
    for (int i = 0; i < 3000; i++) total += Math.abs(i);
    Thread.sleep(100);
    String made = new StringBuilder("only ").append("here").toString();
    System.out.println("first: " + (made.intern() == made));
    try {
      for (int i = 0; i < 30000; i++) total += text(i) + work(i) + guest.applyAsInt(i);
    } catch (IllegalAccessError e) { System.out.println("refused"); }
    Thread.sleep(100);
    System.out.println(total);
  }
})";

TEST_F(SavedCode, ChangesNoOrderAndLiftsNoCheckThatAProgramCanSee) {
  const Words flags{"--least-saved-code-bytes=1", kTrustAtLeast, kTrustAtMost};
  const std::string expected = "first: true\ninitialized\n";
  for (int run = 0; run < 2; ++run) EXPECT_EQ(demi(kOrder, flags).out, expected + "1129873500\n");
  EXPECT_THAT(demi(kOrder, flags + Words{"-Dapart=true"}).out, testing::StartsWith("first: true\nrefused\n"));
}

// Two loaders define the same class files, and the last ones are unloaded.
const char* const kLoaders = R"(
import java.util.function.*;

public class Main {
  public static class Top { int hidden() { return 1; } public int call() { return hidden(); } }
  public static class Plugin extends Top implements IntUnaryOperator {
    static int count;
    int hidden() { return 20; }
    public int applyAsInt(int i) { return call() + count++; }
  }
  static class Own extends ClassLoader {
    final boolean hasTop;
    Own(boolean hasTop) { this.hasTop = hasTop; }
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.equals("Main$Plugin") && !(hasTop && name.equals("Main$Top"))) return super.loadClass(name, resolve);
      try {
        byte[] file = getResourceAsStream(name + ".class").readAllBytes();
        return defineClass(name, file, 0, file.length);
      } catch (java.io.IOException e) { throw new Error(e); }
    }
  }
  public static void main(String[] args) throws Exception {
    for (int round = 0; round < 4; round++) {
      boolean hasTop = Boolean.getBoolean("split") == (round == 3);
      var plugin = (IntUnaryOperator) new Own(hasTop).loadClass("Main$Plugin").getConstructor().newInstance();
      long total = 0;
      for (int i = 0; i < 3000; i++) total += plugin.applyAsInt(i);
      System.out.println(total);
      if (round > 0) System.gc();
    }
  }
})";

TEST_F(SavedCode, ServesAProgramsOwnLoadersAndTellsTheirClassesApart) {
  check(kLoaders);
  EXPECT_THAT(check(kLoaders), has_saved("Main.Plugin.applyAsInt"));
  check(kLoaders, {"-Dsplit=true"});
  check(kLoaders);
}

TEST_F(SavedCode, IsNotKeptUnaskedByARunWithCompileCommands) {
  const Words flags{"--least-saved-code-bytes=1"};
  auto entries_after = [&](const Words& more) {
    for (int run = 0; run < 2; ++run) EXPECT_EQ(demi(kOrder, flags + more).status, 0);
    return host::files_under(cache.path()).size();
  };
  size_t without_code = entries_after({"--saved-code=off"});
  EXPECT_EQ(entries_after(kEachByItself), without_code);
  EXPECT_EQ(entries_after({}), without_code + 1);
}

const char* const kPhases = R"(
public class Main {
  static int work(int i) { return i * 3; }
  public static void main(String[] args) throws Exception {
    long total = 0;
    for (int i = 0; i < 3000; i++) total += work(i);
    int millis = Integer.getInteger("millis");
    while (millis > 0 && ProcessHandle.current().info().totalCpuDuration().get().toMillis() < millis) Thread.onSpinWait();
    for (int i = 0; i < 3000; i++) total += work(i) + (millis > 0 ? Long.toOctalString(i).length() : 0);
    System.out.println(total);
  }
})";

TEST_F(SavedCode, GivesWayToWhatALongerRunLearns) {
  const Words trust = kEachByItself + Words{"--most-trusted-millis=600"};
  check(kPhases, trust + Words{"-Dmillis=0"});
  std::string log = demi(kPhases, kSaving + trust + Words{"-Dmillis=700"}).err;
  size_t end_of_trust = log.find("to learn for itself");
  ASSERT_NE(end_of_trust, std::string::npos) << log;
  EXPECT_THAT(log.substr(end_of_trust), ContainsRegex("Main.work [^\n]*full: [0-9]+ calls"));
  EXPECT_THAT(log.substr(end_of_trust), Not(has_saved("[A-Za-z.]+")));
}

}  // namespace
}  // namespace demi::test
