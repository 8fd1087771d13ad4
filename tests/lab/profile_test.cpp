// demi-lab profile. The sums and the findings' limits are tested on made-up samples, and each finding on a program
// with its fault. Samples count processor time, so the load of the machine does not change them.
#include "tools/lab/profile.h"

#include <gmock/gmock.h>

#include "tests/support/java.h"
#include "tools/lab/views/flame_graph.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// An instruction's offset is its line.
report::Place place(const std::string& klass, const std::string& method, int line) {
  return {klass, method, "()V", klass + ".java", line, line, klass.starts_with("java.")};
}

report::SampledFrame frame(const std::string& klass, const std::string& method, int line,
                           const std::string& tier = "full") {
  bool is_inlined = tier == "inlined";
  return {place(klass, method, line), is_inlined ? "full" : tier, is_inlined, tier == "interpreter" ? 0U : 1U, ""};
}

struct MadeUpRun {
  report::Report report;

  void sample(uint64_t count, const std::vector<report::SampledFrame>& frames, const std::string& activity = "") {
    report::SampledStack stack{"main", activity.empty() ? frames.back().tier : activity, {}, count};
    for (const report::SampledFrame& each : frames) {
      stack.frames.push_back(report.samples.frames.size());
      report.samples.frames.push_back(each);
    }
    report.samples.stacks.push_back(stack);
    report.samples.taken += count;
    report.samples.interval_ns = 1'000'000;
  }
  report::Decision& event(const report::Place& at, const std::string& kind, const std::string& choice,
                          const std::string& reason = "") {
    report::Decision& made = report.events.emplace_back();
    static_cast<report::Place&>(made) = at;
    made.kind = kind;
    made.choice = choice;
    made.reason = reason;
    made.compilation = 1;
    return made;
  }
  Profile profile() const { return profile_of(report, {}); }
  std::string text() const { return to_text(view_of(profile()).tables, false); }
};

TEST(HotSpots, CountThroughInlinedFramesAndRecursionOnce) {
  MadeUpRun run;
  run.sample(300,
             {frame("A", "main", 1), frame("A", "walk", 5), frame("A", "walk", 5), frame("A", "leaf", 9, "inlined")});
  run.sample(100, {frame("A", "main", 1), frame("A", "walk", 6, "quick")});
  run.sample(100, {frame("A", "main", 2), {{}, "", false, 0, "[collector]"}}, "collector");
  Profile profile = run.profile();
  EXPECT_EQ(profile.total, 500);
  EXPECT_EQ(profile.in_program, 400);
  EXPECT_THAT(to_csv(view_of(profile).records), HasSubstr("A,leaf,()V,A.java,300,300,75.00,75.00,inlined=300\n"
                                                          "A,walk,()V,A.java,100,400,25.00,100.00,quick=100\n"
                                                          "A,main,()V,A.java,0,400,0.00,100.00,\n"));
  EXPECT_THAT(run.text(), HasSubstr("full code 60.0%, quick code 20.0%, collector 20.0%"));
}

TEST(HotSpots, TheLibrarysTimeCountsForTheLineThatCalledIt) {
  MadeUpRun run;
  run.sample(90, {frame("A", "main", 3), frame("java.List", "find", 70)});
  run.sample(10, {frame("A", "main", 3)});
  run.sample(20, {frame("A", "main", 3), frame("java.List", "find", 70), frame("A", "equals", 8)});
  EXPECT_THAT(run.profile().lines,
              ElementsAre(AllOf(Field(&HotLine::line, 3), Field(&HotLine::self, 10), Field(&HotLine::in_library, 90)),
                          Field(&HotLine::line, 8)));
  EXPECT_EQ(profile_of(run.report, {.with_library = true}).lines.at(0).line, 70);
}

TEST(HotSpots, ACallIsExplainedByTheCopyOfItThatRan) {
  MadeUpRun run;
  run.sample(200, {frame("A", "main", 2), frame("A", "help", 7, "inlined"), frame("B", "big", 20),
                   frame("B", "small", 30, "inlined")});
  run.sample(5, {frame("A", "main", 2), frame("A", "help", 7, "inlined")});
  for (auto [line, reason] : {std::pair(1, "the call is rare"), {2, "it is too large"}, {3, "the graph is full"}}) {
    report::Decision& dispatched = run.event(place("A", "help", 7), "dispatched", line == 2 ? "guarded" : "vtable");
    dispatched.callers = {{"A", "main", line, line}};
    dispatched.classes = {"B"};
    run.event(place("A", "help", 7), "not-inlined", "", std::string("B.big: ") + reason).callers = {
        {"A", "main", line, line}};
  }
  HotCall call = run.profile().calls.at(0);
  EXPECT_THAT((std::vector<uint64_t>{call.overhead, call.self, call.total}), ElementsAre(5, 205, 205));
  EXPECT_THAT(run.text(), AllOf(HasSubstr("A.java:7   B.big    guarded [B], not inlined: it is too large\n"),
                                HasSubstr("B.java:20  B.small  inlined\n")));
}

TEST(Findings, NeedEnoughSamples) {
  MadeUpRun run;
  run.sample(90, {frame("A", "main", 1, "interpreter")});
  EXPECT_THAT(run.text(), AllOf(HasSubstr("Too few samples"), Not(HasSubstr("Findings"))));
  run.sample(90, {frame("A", "main", 1, "interpreter")});
  EXPECT_THAT(run.text(), AllOf(Not(HasSubstr("Too few samples")), HasSubstr("low tier")));
  EXPECT_THAT(MadeUpRun().text(), HasSubstr("Too few samples"));
}

TEST(Findings, ManyTargetsMatterOnlyIfChoosingTakesTime) {
  MadeUpRun run;
  for (const char* klass : {"B", "C", "D", "E"}) run.sample(200, {frame("A", "main", 4), frame(klass, "work", 9)});
  run.event(place("A", "main", 4), "dispatched", "vtable");
  EXPECT_THAT(run.profile().findings, IsEmpty());
  run.sample(200, {frame("A", "main", 4)});
  EXPECT_THAT(run.profile().findings, ElementsAre(Field(&Finding::kind, "megamorphic")));
}

TEST(Findings, ManyInlinedClassesMatterOnlyIfTheirMethodsAreShort) {
  MadeUpRun run;
  run.sample(500, {frame("A", "main", 3)});
  run.sample(400, {frame("A", "main", 4), frame("B", "work", 9, "inlined")});
  run.event(place("A", "main", 4), "dispatched", "guarded").classes = {"B", "C", "D", "E", "F"};
  EXPECT_THAT(run.profile().findings, IsEmpty());
  run.sample(50, {frame("A", "main", 4)});
  EXPECT_THAT(run.profile().findings, ElementsAre(Field(&Finding::kind, "megamorphic")));
}

TEST(Findings, LoopsThatEndAndMethodsThatWarmUpAreHealthy) {
  MadeUpRun run;
  run.sample(900, {frame("A", "main", 4)});
  run.sample(80, {frame("A", "main", 4, "quick")});
  for (int loop = 0; loop < 20; ++loop)
    run.event(place("A", "main", loop), "deoptimized", "unreached").compilation = loop;
  EXPECT_THAT(run.profile().findings, IsEmpty());
}

TEST(Findings, TimeSpreadOverColdCodeIsWarmUp) {
  MadeUpRun run;
  for (int i = 0; i < 50; ++i) run.sample(10, {frame("A", "m" + std::to_string(i), 1, "interpreter")});
  EXPECT_THAT(run.profile().findings, ElementsAre(Field(&Finding::kind, "warm-up")));
}

TEST(FlameGraph, KeepsNamesAsTextAndTiersApart) {
  MadeUpRun run;
  run.sample(3, {frame("A", "main", 1, "interpreter"), frame("A$$Lambda$1/0x12", "run", -1),
                 frame("A", "<a;b> c", 2, "inlined")});
  run.sample(1, {frame("A", "main", 5, "interpreter")});
  run.sample(2, {frame("A", "main", 6, "quick")});
  EXPECT_EQ(collapsed_stacks(run.report.samples), "A.main 3\nA.main;A.<a_b>_c 3\n");
  std::string svg = flame_graph(run.report.samples);
  EXPECT_THAT(svg, AllOf(HasSubstr("A.main\n100.0%, 6 samples; quick 2; interpreter 4<"),
                         HasSubstr("A.&lt;a;b&gt; c\n50.0%, 3 samples; inlined 3<"), HasSubstr("width=\"589.0\"")));
  EXPECT_THAT(to_page({{"saved", parse_result(to_json_text({run.profile()}))}}), HasSubstr(svg));
}

TEST(FlameGraph, AStoredStackMustHaveItsFrames) {
  MadeUpRun run;
  run.sample(1, {frame("A", "main", 1)});
  Profile profile = run.profile();
  profile.samples.frames.clear();
  EXPECT_THROW(parse_result(to_json_text({profile})), std::runtime_error);
}

// Repeats one piece of work, until the process has used much more time than starting took.
const std::string kWorks = R"(
import java.lang.management.*;
import java.util.*;
import java.util.function.*;
class Main {
  static long three(long x) { for (int i = 0; i < 30_000; i++) x = x * 6364136223846793005L + (x >>> 29); return x; }
  static long one(long x) { for (int i = 0; i < 10_000; i++) x = x * 6364136223846793005L + (x >>> 29); return x; }
  static long healthy(long x) { return one(three(x)); }

  static LongUnaryOperator[] kinds = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x - 7, x -> ~x, x -> -x};
  static Random random = new Random(1);
  static LongUnaryOperator[] steps = new LongUnaryOperator[30_000];
  static long megamorphic(long x) {
    if (steps[0] == null) for (int i = 0; i < steps.length; i++) steps[i] = kinds[random.nextInt(kinds.length)];
    for (LongUnaryOperator step : steps) x = step.applyAsLong(x);  // megamorphic
    return x;
  }

  static class Broken { static int value = Integer.parseInt("none"); }
  static long deoptimization(long x) {
    try { return Broken.value; } catch (LinkageError e) { return x + 1; }  // deoptimization
  }
  static long exceptions(long x, int depth) {
    if (depth > 0) return exceptions(x, depth - 1) + 1;
    try { return Long.parseLong("none"); } catch (NumberFormatException e) { return x; }  // exceptions
  }
  static long collector(long x) {
    System.gc();  // collector
    return x;
  }

  public static void main(String[] arguments) {
    var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long end = (arguments[0].equals("healthy") ? 4 : 2) * system.getProcessCpuTime() + 1_000_000_000L, x = 1;
    for (int batch = 1; system.getProcessCpuTime() < end; batch = Math.min(batch + 1, 200)) {
      for (int i = 0; i < batch; i++) x = switch (arguments[0]) {
        case "megamorphic" -> megamorphic(x);
        case "deoptimization" -> deoptimization(x);
        case "exceptions" -> exceptions(x, 200);
        case "collector" -> collector(x);
        case "refused" -> Huge.run(x);
        default -> healthy(x);
      };
    }
  }
}
class Huge { static long run(long x) { )" +
                           [] {
                             std::string statements;
                             for (int i = 0; i < 4000; ++i) statements += "x = x * 31 + (x >>> 3);";
                             return statements;
                           }() +
                           "return x; } }  // refused\n";

host::Outcome lab(const Words& arguments, const std::string& input = "") {
  return test::run({Words{test::built("demi-lab"), "profile"} + arguments, input});
}

Profile profile_work(const std::string& work, const Words& flags = {}) {
  host::Outcome run =
      lab(Words{"--format=json", "--"} + flags + Words{"-cp", test::compile_java(kWorks), "Main", work});
  EXPECT_EQ(run.status, 0) << run.err;
  return std::get<Profile>(parse_result(run.out).body);
}

TEST(LabProfile, AHealthyProgramHasItsSharesAndNoFinding) {
  Profile profile = profile_work("healthy");
  EXPECT_THAT(profile.findings, IsEmpty());
  ASSERT_EQ(profile.methods.at(0).method, "three");
  ASSERT_EQ(profile.methods.at(1).method, "one");
  // Five standard deviations, if the system gives only 250 samples a second.
  EXPECT_NEAR(fraction(profile.methods[0].self, profile.methods[0].self + profile.methods[1].self), 0.75, 0.14);
}

class Fault : public testing::TestWithParam<std::string> {};

TEST_P(Fault, IsFoundAtItsLine) {
  Words flags = GetParam() == "megamorphic" ? Words{"--dispatch=vtable"} : Words{};
  EXPECT_THAT(profile_work(GetParam(), flags).findings,
              Contains(AllOf(Field(&Finding::kind, GetParam()),
                             Field(&Finding::line, test::line_of(kWorks, "// " + GetParam())))));
}

INSTANTIATE_TEST_SUITE_P(LabProfile, Fault,
                         testing::Values("megamorphic", "deoptimization", "exceptions", "collector", "refused"),
                         [](const auto& each) { return each.param; });

TEST(LabProfile, FindsAHotMethodInALowTier) {
  EXPECT_THAT(profile_work("loops", {"--jit-tier=quick"}).findings, Contains(Field(&Finding::kind, "low-tier")));
}

TEST(LabProfile, TheModuleThatWasLaunchedIsTheProgram) {
  host::Outcome run = lab({"--format=json", "--", "-Xint", "-m", "jdk.compiler/com.sun.tools.javac.Main", "--help"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(std::get<Profile>(parse_result(run.out).body).lines,
              Contains(AllOf(Field(&HotLine::klass, HasSubstr("javac")), Field(&HotLine::library, false))));
}

TEST(LabProfile, TheProgramHasItsInputAndOnlyTheResultIsOnStandardOutput) {
  std::string classes = test::compile_java(R"(class Main { public static void main(String[] a) throws Exception {
    System.out.println("read " + System.in.read()); System.exit(3); } })");
  host::TemporaryFolder folder;
  host::Outcome run =
      lab({"--flame", folder / "svg", "--collapsed", folder / "txt", "--", "-cp", classes, "Main"}, "A");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("read 65\n"));
  EXPECT_THAT(run.out, AllOf(HasSubstr("Its exit status was 3."), Not(HasSubstr("read 65"))));
  EXPECT_THAT(host::read_file(folder / "svg"), testing::StartsWith("<svg"));
  EXPECT_TRUE(host::exists(folder / "txt"));

  run = lab({"--", "-cp", classes, "Missing"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, AllOf(HasSubstr("Missing"), HasSubstr("ended with status 1")));
}

}  // namespace
}  // namespace demi::lab
