// Each dispatch strategy and each flag that looks inside the VM, proved from its effects.
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The property `phases` lists the receivers of each phase, which they take in turn: "A,AB".
const std::string kSource = R"(
public class Main {
  interface Face { int face(); }
  static class A implements Face {
    int value() { return 1; }
    public int face() { return 1; }
    final int fixed() { return 1; }
    private int hidden() { return 1; }
  }
  static class B extends A { int value() { return 2; } public int face() { return 2; } }
  static class C extends A { int value() { return 3; } public int face() { return 3; } }
  static class D extends A { int value() { return 4; } public int face() { return 4; } }

  static int viaClass(A a) { return a.value(); }
  static int viaInterface(Face f) { return f.face(); }
  static int viaFinal(A a) { return a.fixed(); }
  static int viaPrivate(A a) { return a.hidden(); }
  static int never(A a) { return a.value(); }

  static A make(char name) throws Exception { return (A) Class.forName("Main$".concat(String.valueOf(name))).newInstance(); }

  public static void main(String[] args) throws Exception {
    int sum = 0;
    for (String phase : System.getProperty("phases").split(",")) {
      A[] receivers = new A[phase.length()];
      for (int i = 0; i < receivers.length; i++) receivers[i] = make(phase.charAt(i));
      for (int i = 0; i < 1200; i++) {
        A a = receivers[i % receivers.length];
        sum += viaClass(a) + viaInterface(a) + viaFinal(a) + viaPrivate(a);
      }
    }
    System.out.println(sum);
    System.gc();
  }
})";
constexpr uint64_t kPhase = 1200;
// The calls before the compile meet no cache.
constexpr uint64_t kInterpreted = 120;

const Words kEager{"--jit-sync", "--jit-tier=full", "--jit-threshold=100"};
const Words kPlain{"--devirtualize=none", "--inline=off"};

std::string line_in(const std::string& method) {
  return "Main.java:" + std::to_string(line_of(kSource, "int " + method));
}

class Trace {
 public:
  Trace(const std::string& phases, const Words& flags)
      : observed_(observe_main(kSource, kEager + flags + Words{"--count-sites", "-Dphases=" + phases})) {
    uint64_t sum = 0;
    for (const std::string& phase : host::split(phases, ',')) {
      for (char name : phase) sum += kPhase / phase.size() * (2 * (name - 'A' + 1) + 2);
    }
    EXPECT_EQ(observed_.out, std::to_string(sum) + "\n") << observed_.err;
  }

  const report::Report& report() const { return observed_.report; }

  const report::Site& site(const std::string& method) const {
    auto found = std::ranges::find_if(
        report().sites, [&](const report::Site& at) { return at.klass == "Main" && at.method == method; });
    return report().sites.at(found - report().sites.begin());
  }

  // "mono A" for each event of that kind at the method's call. A caller that inlines the method repeats its choice, so
  // repeats are left out.
  Words history(const std::string& method, const std::string& kind) const {
    Words steps;
    for (const report::Decision& event : site(method).history) {
      if (event.kind != kind) continue;
      steps.push_back(event.choice + (event.classes.empty() ? "" : " "));
      for (const std::string& klass : event.classes) steps.back() += klass.back();
    }
    steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
    return steps;
  }

  std::string form(const std::string& method) const {
    return host::split(history(method, "dispatched").at(0), ' ').at(0);
  }

 private:
  Observed observed_;
};

// The machine code of the method's call, from the lab.
std::string code_of(const std::string& method, const std::string& phases, const Words& flags) {
  Outcome lab = run({Words{built("demi-lab"), "asm", "--at", line_in(method), "-cp", compile_java(kSource), "--"} +
                     kEager + flags + Words{"-Dphases=" + phases, "Main"}});
  EXPECT_EQ(lab.status, 0) << lab.err;
  return lab.out;
}

TEST(CountSites, IsExactInEveryTier) {
  for (const Words& flags : {Words{"-Xint"}, Words{"--jit-tier=quick"}, Words{}, kPlain + Words{"--dispatch=poly"}}) {
    SCOPED_TRACE(testing::PrintToString(flags));
    Trace run("A,AB,ABC", flags);
    for (const char* method : {"viaClass", "viaInterface", "viaFinal", "viaPrivate"}) {
      EXPECT_EQ(run.site(method).calls, 3 * kPhase);
      EXPECT_THAT(run.site(method).receivers,
                  ElementsAre(testing::FieldsAre("Main$A", 2200), testing::FieldsAre("Main$B", 1000),
                              testing::FieldsAre("Main$C", 400)));
    }
  }
}

TEST(Lookup, SearchesAtEveryCall) {
  Trace run("AB", kPlain + Words{"--dispatch=lookup"});
  EXPECT_EQ(run.form("viaClass"), "lookup");
  EXPECT_EQ(run.form("viaInterface"), "lookup");
  EXPECT_EQ(run.site("viaClass").hits + run.site("viaClass").misses, 0);
}

TEST(Vtable, CallsThroughTheTables) {
  Trace run("A", kPlain + Words{"--dispatch=vtable"});
  EXPECT_EQ(run.form("viaClass"), "vtable");
  EXPECT_EQ(run.form("viaInterface"), "interface");
  EXPECT_THAT(run.history("viaClass", "cache"), IsEmpty());
  EXPECT_THAT(code_of("viaClass", "A", kPlain + Words{"--dispatch=vtable"}),
              ContainsRegex("call \\[r[a-z0-9]+\\+0x[0-9a-f]+\\]"));
}

TEST(Mono, HitsWhileTheClassStaysTheSame) {
  Trace run("B", kPlain + Words{"--dispatch=mono"});
  for (const char* method : {"viaClass", "viaInterface"}) {
    EXPECT_EQ(run.form(method), "mono");
    EXPECT_GE(run.site(method).hits, kPhase - kInterpreted);
    EXPECT_LE(run.site(method).misses, 1);
  }
  EXPECT_THAT(code_of("viaClass", "B", kPlain + Words{"--dispatch=mono"}),
              ContainsRegex("cmp [^\n]*<[^\n]*Main\\$B>.*j[a-z]+ <[^\n]*Main\\$B.value"));
}

TEST(Mono, BecomesATableCallOnAMiss) {
  Trace run("A,AB", kPlain + Words{"--dispatch=mono", "--ic-miss=table"});
  for (const char* method : {"viaClass", "viaInterface"}) {
    EXPECT_THAT(run.history(method, "cache").back(), testing::StartsWith("table"));
    EXPECT_LE(run.site(method).hits, kPhase);
    EXPECT_GE(run.site(method).misses, 1);
  }
}

TEST(Mono, RebindsOnEveryMiss) {
  Trace settles("A,B", kPlain + Words{"--dispatch=mono", "--ic-miss=rebind"});
  EXPECT_EQ(settles.history("viaClass", "cache").back(), "mono B");
  EXPECT_GE(settles.site("viaClass").hits, 2 * kPhase - kInterpreted - 1);

  Trace thrashes("AB", kPlain + Words{"--dispatch=mono", "--ic-miss=rebind"});
  EXPECT_LE(thrashes.site("viaClass").hits, 1);
  EXPECT_GE(thrashes.site("viaClass").misses, kPhase - kInterpreted);
}

TEST(Poly, GrowsToItsSizeAndThenUsesTheTable) {
  Trace fits("A,AB,ABC", kPlain + Words{"--dispatch=poly", "--pic-size=3"});
  EXPECT_EQ(fits.history("viaClass", "cache").back(), "poly ABC");
  EXPECT_LE(fits.site("viaClass").misses, 3);
  EXPECT_GE(fits.site("viaClass").hits, 3 * kPhase - kInterpreted - 2);

  Trace overflows("A,AB,ABC", kPlain + Words{"--dispatch=poly", "--pic-size=2"});
  EXPECT_GE(overflows.site("viaClass").misses, 1);
  EXPECT_LE(overflows.site("viaClass").hits, 3 * kPhase - kPhase / 3);
}

TEST(Itable, SearchesForInterfaceCallsOnly) {
  Trace run("A,AB,ABC", kPlain + Words{"--dispatch=itable"});
  EXPECT_EQ(run.form("viaClass"), "vtable");
  EXPECT_EQ(run.form("viaInterface"), "itable");
  EXPECT_EQ(run.site("viaInterface").misses, 3);
  EXPECT_GE(run.site("viaInterface").hits, 3 * kPhase - kInterpreted - 3);
  EXPECT_THAT(code_of("viaInterface", "AB", kPlain + Words{"--dispatch=itable"}),
              ContainsRegex("call <itable stub for Main\\$Face.face>.*cmp [^\n]*<Main\\$Face>"));
}

// Two pairs of class and selector may share a slot, by the chance of their addresses; so each phase has one.
TEST(Global, MissesOnceForAClassAndASelector) {
  Trace run("A,B,C", kPlain + Words{"--dispatch-at=" + line_in("viaClass") + "=global"});
  EXPECT_EQ(run.form("viaClass"), "global");
  EXPECT_EQ(run.site("viaClass").misses, 3);
  EXPECT_GE(run.site("viaClass").hits, 3 * kPhase - kInterpreted - 3);
}

TEST(Binary, SplitsTheClassesThatHaveCome) {
  Trace run("DB,ABCD", kPlain + Words{"--dispatch=binary"});
  for (const char* method : {"viaClass", "viaInterface"}) {
    EXPECT_EQ(run.form(method), "binary");
    EXPECT_EQ(run.site(method).misses, 4);
  }
  EXPECT_THAT(code_of("viaClass", "ABCD", kPlain + Words{"--dispatch=binary"}),
              ContainsRegex("cmp eax, <Main\\$[A-D]>\n[^\n]*jnb "));
}

TEST(Strategies, AreEachInTheHelpAndCountedExactly) {
  std::string help = run_demi({"--help"}).out;
  Words lines = host::split(run_demi({"--list-strategies"}).out, '\n');
  EXPECT_THAT(lines, testing::Contains(testing::MatchesRegex("vtable\t[^\t]+\tvtable interface")));
  for (const std::string& line : lines) {
    SCOPED_TRACE(line);
    Words fields = host::split(line, '\t');
    EXPECT_THAT(help, testing::AllOf(HasSubstr(" " + fields.at(0) + " "), HasSubstr(fields.at(1))));
    Trace run("A,ABCD", kPlain + Words{"--dispatch=" + fields[0]});
    for (const char* method : {"viaClass", "viaInterface"}) {
      EXPECT_EQ(run.site(method).calls, 2 * kPhase);
      if (fields.size() > 2) {
        EXPECT_THAT(host::split(fields[2], ' '), testing::Contains(run.form(method)));
      }
    }
  }
}

TEST(Adaptive, TestsClassesInTheCallerAndInlines) {
  Trace run("BBC", {"--devirtualize=none"});
  EXPECT_EQ(run.history("viaClass", "dispatched").at(0), "guarded BC");
  EXPECT_THAT(run.history("viaClass", "inlined"), Not(IsEmpty()));
  EXPECT_GE(run.site("viaClass").hits, kPhase - kInterpreted);
  EXPECT_THAT(code_of("viaClass", "BBC", {"--devirtualize=none"}), Not(ContainsRegex("call [^\n]*value")));
}

TEST(Adaptive, NamesTheClassThatFailsAGuard) {
  Trace run("B,BD", {"--devirtualize=none"});
  EXPECT_THAT(run.history("viaClass", "deoptimized"), testing::Contains(testing::EndsWith(" D")));
  EXPECT_THAT(run.history("viaClass", "dispatched").back(), testing::AnyOf("guarded BD", "guarded DB"));
}

TEST(Inline, OffMakesEveryCall) {
  Trace run("A", {"--inline=off"});
  for (const char* method : {"viaClass", "viaFinal", "viaPrivate"})
    EXPECT_THAT(run.history(method, "inlined"), IsEmpty());
}

TEST(Devirtualize, NoneBindsNothingEarly) {
  for (const char* method : {"viaFinal", "viaPrivate"}) {
    EXPECT_THAT(code_of(method, "A", kPlain + Words{"--dispatch=vtable"}), ContainsRegex("call (\\[|r)"));
  }
}

TEST(Devirtualize, FinalCallsFinalAndPrivateMethodsDirectly) {
  Words flags{"--dispatch=vtable", "--devirtualize=final", "--inline=off"};
  Trace run("A", flags);
  EXPECT_EQ(run.form("viaFinal"), "direct");
  EXPECT_EQ(run.form("viaPrivate"), "direct");
  EXPECT_EQ(run.form("viaClass"), "vtable");
  EXPECT_THAT(code_of("viaFinal", "A", flags), ContainsRegex("call <[^\n]*Main\\$A.fixed"));
}

TEST(Devirtualize, HierarchyHoldsUntilAnOverrideIsLoaded) {
  Trace run("A,AB", {"--dispatch=vtable", "--devirtualize=cha", "--inline=off"});
  EXPECT_THAT(run.history("viaClass", "dispatched"), ElementsAre(testing::StartsWith("direct"), "vtable"));
  EXPECT_THAT(run.history("viaClass", "invalidated"), ElementsAre(testing::EndsWith(" B")));
}

TEST(Devirtualize, HierarchyInvalidatesFramesOnTheStack) {
  const std::string source = R"(
public class Main {
  static class A { int value() { return 1; } }
  static class B extends A { int value() { return 1000; } }
  static A next(A a, String name) throws Exception { return name == null ? a : (A) Class.forName(name).newInstance(); }
  static int nest(A a, int depth, String name) throws Exception {
    if (depth == 0) { current = next(a, name); return 0; }
    return nest(a, depth - 1, name) + current.value();
  }
  static A current;
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 500; i++) nest(new A(), 5, i % 2 == 0 ? null : "Main$A");
    System.out.println(nest(new A(), 5, "Main$B"));
  }
})";
  Observed observed = observe_main(source, kEager + Words{"--dispatch=vtable", "--devirtualize=cha"});
  EXPECT_EQ(observed.out, "5000\n");
  EXPECT_TRUE(std::ranges::any_of(observed.report.events, [](const report::Decision& event) {
    return event.kind == "invalidated" && event.klass == "Main" && event.classes == Words{"Main$B"};
  }));
}

TEST(DispatchAt, SetsOneSitesStrategy) {
  Trace run("A", kPlain + Words{"--dispatch=mono", "--dispatch-at=" + line_in("viaClass") + "=vtable"});
  EXPECT_EQ(run.form("viaClass"), "vtable");
  EXPECT_EQ(run.form("viaInterface"), "mono");
}

TEST(DispatchAt, IsAnErrorWhereThereIsNoSite) {
  for (std::string where : {"Main.java:2", "Other.java:14"}) {
    Outcome outcome = run_main(kSource, {"-Dphases=A", "--dispatch-at=" + where + "=vtable"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("virtual or interface call at " + where));
  }
}

Words tiers_of(const Words& flags) {
  Words tiers;
  for (const report::Decision& event :
       observe_main(kSource, flags + Words{"--jit-sync", "--inline=off", "-Dphases=A"}).report.events) {
    if (event.kind == "compiled" && event.method == "viaClass") tiers.push_back(event.choice);
  }
  return tiers;
}

TEST(Tiers, FollowTheFlags) {
  EXPECT_THAT(tiers_of({"--jit-threshold=500"}), ElementsAre("quick", "full"));
  EXPECT_THAT(tiers_of({"--jit-threshold=500", "--jit-tier=quick"}), ElementsAre("quick"));
  EXPECT_THAT(tiers_of({"--jit-threshold=500", "--jit-tier=full"}), ElementsAre("full"));
  EXPECT_THAT(tiers_of({"--jit-threshold=5000", "--jit-tier=full"}), IsEmpty());
  EXPECT_THAT(tiers_of({"--jit-threshold=500", "-Xint"}), IsEmpty());
}

TEST(Log, EachTopicTellsItsOwnEventsOnStandardError) {
  const std::pair<std::string, std::string> kLines[] = {
      {"jit", "compiled Main.viaClass (" + line_in("viaClass") + ")"},
      {"dispatch", "dispatched Main.viaClass (" + line_in("viaClass") + ")"},
      {"deopt", "[Main$D]"},
      {"gc", "collected"},
      {"class", "[Main$B]"},
  };
  for (const auto& [topic, line] : kLines) {
    Outcome outcome = run_main(kSource, kEager + Words{"-Dphases=B,BD", "--log=" + topic});
    EXPECT_EQ(outcome.out, "16800\n");
    EXPECT_THAT(outcome.err, HasSubstr(line));
    EXPECT_THAT(host::split(outcome.err, '\n'), testing::Each(HasSubstr("s] [" + topic + "] ")));
  }
}

TEST(PrintIr, ShowsOnlyThatMethodAfterEachPass) {
  Outcome outcome = run_main(kSource, kEager + kPlain + Words{"-Dphases=A", "--print-ir=Main.viaClass"});
  EXPECT_THAT(outcome.err, ContainsRegex("Main.viaClass.*Return.*Main.viaClass.*Return"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("viaInterface")));
}

TEST(PerfMap, NamesCompiledCode) {
  Outcome outcome = run({Words{"sh", "-c", "echo $$; exec \"$@\"", "sh", built("demi")} + kEager +
                         Words{"--perf-map", "-Dphases=A", "-cp", compile_java(kSource), "Main"}});
  std::string file = "/tmp/perf-" + host::split(outcome.out, '\n').at(0) + ".map";
  Words lines = host::split(host::read_file(file), '\n');
  unlink(file.c_str());
  EXPECT_THAT(lines, testing::Contains(testing::MatchesRegex("[0-9a-f]+ [0-9a-f]+ .*Main.viaClass.*")));
}

TEST(Report, CodeOfAMethodThatNeverRanIsAnError) {
  Outcome outcome = run_main(kSource, {"-Dphases=A", "--report=/dev/null", "--report-code=Main.never"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("Main.never never ran"));
}

TEST(Log, ShowsMethodsWithSubroutinesCompiledUnlessTooLong) {
  host::TemporaryFolder classes;
  std::string exports = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";
  std::string source = source_path("tests/programs/jit/RandomSubroutines.java");
  ASSERT_EQ(run({{jdk_tool("javac"), exports, "-d", classes.path(), source}}).status, 0);
  Outcome outcome = run_demi(kEager + Words{"--log=jit", exports, "-cp", classes.path(), "RandomSubroutines", "40"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("compiled Short"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("refused Short")));
  EXPECT_THAT(outcome.err, HasSubstr("refused Long"));
}

TEST(Report, ListsAChoiceOfConstantsByClass) {
  const std::string source = R"(
public class Main {
  static int pick(Object it) { return it instanceof String ? 3 : 5; }
  public static void main(String[] args) {
    for (int i = 0; i < 500; i++) pick(i % 2 == 0 ? "text" : args);
  }
})";
  Observed observed = observe_main(source, kEager + Words{"--no-cache", "--report-code=Main.pick"});
  EXPECT_THAT(observed.report.code.at(0).names,
              testing::Contains(testing::Field(&report::CodeName::text, "java.lang.String")));
}

TEST(Report, AFileThatCannotBeWrittenIsNamed) {
  Outcome outcome = run_main(kSource, {"-Dphases=A", "--report=/no/such/folder/report.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write /no/such/folder/report.json: No such file or directory"));
}

}  // namespace
}  // namespace demi::test
