// demi-lab's commands, run as a user runs them.
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>

#include "tests/lab/measured.h"
#include "tests/lab/running.h"
#include "tests/support/browser.h"
#include "tests/support/java.h"
#include "tools/lab/statistics.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using host::Outcome;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

const std::string kZoo = test::source_path("examples/Zoo.java");

// The flags that put a program, compiled once, on the class path.
Words classes_of(const std::string& path) {
  return {"-cp", test::compile_java(host::read_file(path), path.substr(path.rfind('/') + 1))};
}
Words seed(const std::string& name) { return classes_of(test::source_path("tests/programs/seeds/" + name + ".java")); }

std::vector<report::Call> calls_of(const std::string& name, const Words& arguments) {
  std::vector<report::Call> calls = result_of<Explanation>(Words{"explain"} + arguments).calls;
  std::erase_if(calls, [&](const report::Call& call) { return call.named_method != name; });
  return calls;
}

TEST(LabVtable, ShowsEachSlotAndWhereItCameFrom) {
  auto tables = result_of<ClassTables>(Words{"vtable", "Dog"} + seed("Overriding"));
  EXPECT_EQ(tables.klass, "Overriding$Dog");
  ASSERT_EQ(tables.slots.size(), 7);
  EXPECT_THAT(tables.slots[5], testing::FieldsAre(5, tables.slots[0].offset + 40, "say", "()V", "Overriding$Dog",
                                                  "Overriding$Animal", "overrides", false, testing::IsEmpty()));
  EXPECT_EQ(tables.slots[6].owner, "Overriding$Animal");
  EXPECT_EQ(tables.slots[6].origin, "inherited");
}

TEST(LabVtable, ShowsTheInterfaceTableAndMethodsWithNoSlot) {
  auto tables = result_of<ClassTables>(Words{"vtable", "FiveInvokes$Base"} + seed("FiveInvokes"));
  EXPECT_EQ(tables.slots.back().origin, "new");
  EXPECT_THAT(tables.interface_table, ElementsAre(Field(&report::InterfaceEntry::owner, "FiveInvokes$Base")));
  EXPECT_THAT(tables.no_slot, Contains(testing::FieldsAre("fold", "(I)I", HasSubstr("final"), testing::IsEmpty())));
  EXPECT_THAT(tables.no_slot, Contains(testing::FieldsAre("hidden", "(I)I", HasSubstr("private"), testing::IsEmpty())));
}

TEST(LabInspection, RunsNoUserCode) {
  std::string classes = test::compile_java(
      "class Main { static { System.exit(9); } static Main it = new Main(); String name() { return \"\" + it.name(); } "
      "}");
  EXPECT_EQ(result_of<ClassTables>({"vtable", "-cp", classes, "Main"}).slots.size(), 6);
  EXPECT_EQ(calls_of("name", {"-cp", classes, "Main"}).size(), 1);
}

TEST(LabExplain, TheDeclaredTypeChoosesTheOverload) {
  std::vector<report::Call> calls = calls_of("greet", Words{"Overloading.main"} + seed("Overloading"));
  ASSERT_EQ(calls.size(), 4);
  EXPECT_EQ(calls[0].named_descriptor, "(LOverloading$Human;)Ljava/lang/String;");
  EXPECT_EQ(calls[0].pool_index, calls[1].pool_index);
  EXPECT_NE(calls[0].pool_index, calls[2].pool_index);
  EXPECT_THAT(lab(Words{"explain", "Overloading"} + seed("Overloading")).out,
              HasSubstr("chose greet(Human) at compile time, over greet(Man), greet(Woman)"));
}

TEST(LabExplain, OnlyTheReceiverChoosesAtRunTime) {
  std::vector<report::Call> calls =
      calls_of("hardChoice", {test::source_path("tests/programs/seeds/SingleDispatch.java")});
  ASSERT_EQ(calls.size(), 2);
  EXPECT_EQ(calls[0].bound_by, "receiver");
  EXPECT_NE(calls[0].slot, calls[1].slot);
  EXPECT_THAT(calls[0].receivers, ElementsAre(Field(&report::Lookup::owner, "单分派多分派.SingleDispatch$Father"),
                                              Field(&report::Lookup::owner, "单分派多分派.SingleDispatch$Son")));
}

TEST(LabExplain, ShowsLinkageErrors) {
  std::string before = test::compile_java("interface Face {} class Old implements Face {} class Other {}");
  std::string after = test::compile_java(
      "interface Face { void f(); } class Other { static void gone() {} } class Main { void call(Face it) { it.f(); "
      "Other.gone(); } }");
  host::TemporaryFolder stale;
  for (const char* file : {"Old.class", "Other.class"})
    host::write_file(stale / file, host::read_file(before + "/" + file));
  Words arguments{"Main.call", "-cp", stale.path() + ":" + after};
  EXPECT_THAT(calls_of("f", arguments).at(0).receivers,
              ElementsAre(Field(&report::Lookup::error, HasSubstr("AbstractMethodError"))));
  EXPECT_THAT(calls_of("gone", arguments).at(0).error, HasSubstr("NoSuchMethodError"));
}

TEST(LabSites, CountsExactlyAndSaysWhyAGuessFailed) {
  auto result = result_of<Sites>({"sites", "--", kZoo});
  auto legs = std::ranges::find(result.sites, "Zoo$Animal.legs", &report::Site::callee);
  ASSERT_NE(legs, result.sites.end());
  EXPECT_EQ(legs->line, 21);
  EXPECT_EQ(legs->calls, 8'000'000);
  EXPECT_THAT(legs->receivers,
              ElementsAre(testing::FieldsAre("Zoo$Dog", 5'000'000), testing::FieldsAre("Zoo$Hen", 2'000'000),
                          testing::FieldsAre("Zoo$Cat", 1'000'000)));
  EXPECT_THAT(legs->history,
              Contains(Field(&report::Decision::reason, HasSubstr("Zoo$Cat was loaded at Zoo.java:30"))));
  EXPECT_TRUE(std::ranges::is_sorted(result.sites, std::greater(), &report::Site::calls));
  EXPECT_THAT(result.sites, testing::Each(Field(&report::Site::library, false)));
}

TEST(LabSites, NamesAnInlinedMethodOnce) {
  report::Decision inlined;
  inlined.kind = "inlined";
  inlined.reason = "Main.step";
  Sites sites;
  sites.sites.emplace_back().history = {inlined, inlined};
  EXPECT_THAT(to_text(view_of(sites).tables, false), HasSubstr("inlined: Main.step\n"));
}

TEST(LabSites, ShowsTheLibraryOnRequest) {
  auto result = result_of<Sites>(Words{"sites", "--library"} + seed("Overriding") + Words{"--", "Overriding"});
  EXPECT_THAT(result.sites, Contains(Field(&report::Site::file, "PrintStream.java")));
}

TEST(LabAsm, CompilesAColdMethodAtExit) {
  Outcome outcome = lab({"asm", "--at", "Overriding.main", "--", "--dispatch=vtable", "--inline=off",
                         test::source_path("tests/programs/seeds/Overriding.java")});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("; Overriding.java:16  animal.say();"), HasSubstr("call ["),
                                 HasSubstr("Overriding$Dog>")))
      << outcome.err;
}

TEST(LabErrors, NameTheirCause) {
  const std::pair<Words, std::string> kMistakes[] = {
      {Words{"vtable", "Wolf"} + seed("Overriding"), "cannot load Wolf"},
      {Words{"explain", "Overriding.absent"} + seed("Overriding"), "no method absent"},
      {{"vtable"}, "name a class"},
      {{"sites", "Missing.java"}, "cannot read Missing.java"},
      {Words{"sites", "Wolf"} + seed("Overriding"), "Wolf"},
      {Words{"asm", "--at", "Overriding.java:99", "Overriding"} + seed("Overriding"), "has code at Overriding.java:99"},
      {{"compare", "--vary", "dispatch=fast", "Main"}, "expected one of"},
      {{"compare", "--vary", "dispatch", "Main"}, "FLAG=VALUE"},
      {{"dispatch", "-o", "/no/such/folder/a.json"}, "cannot write /no/such/folder/a.json"},
      {{"report", kZoo, "-o", "/dev/null"}, "Zoo.java is not a result"},
  };
  for (const auto& [arguments, message] : kMistakes) {
    Outcome outcome = lab(arguments);
    EXPECT_EQ(outcome.status, 1) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(lab({"dispatch", "--receivers=17"}).status, 2);
}

TEST(LabSource, MayComeFromWindows) {
  host::TemporaryFolder folder;
  host::write_file(folder / "Main.java",
                   "\xEF\xBB\xBF"
                   "class Main {\r\n  int f() { return hashCode(); }\r\n}\r\n");
  auto result = result_of<Explanation>({"explain", folder / "Main.java", "Main.f"});
  EXPECT_THAT(result.sources.at(0).lines, ElementsAre("class Main {", "  int f() { return hashCode(); }", "}"));
}

TEST(LabDispatch, ConfirmsEachCellAndCountsInASeparateRun) {
  Outcome outcome = lab({"dispatch", "--format=json", "--strategy=vtable,mono,poly", "--call=interface", "--inline=off",
                         "--receivers=3", "--order=random", "-n", "2"});
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  for (const char* key : {"\"format\": 1", "\"ns_per_call\": ", "\"inline\": \"off\"", "\"processor\": "})
    EXPECT_THAT(outcome.out, HasSubstr(key));
  Grid grid = std::get<Grid>(parse_result(outcome.out).body);
  Words used;
  for (const Cell& cell : grid.cells) {
    used.push_back(cell.strategy + ": " + cell.used);
    EXPECT_EQ(cell.samples.size(), 2);
    EXPECT_TRUE(0 < cell.low && cell.low <= cell.median && cell.median <= cell.high);
  }
  EXPECT_THAT(used, ElementsAre("empty: ", "direct: direct", "vtable: interface", "mono: mono, then table",
                                "poly: poly", "hotspot: "));
  EXPECT_EQ(grid.cells[4].calls, 131'072);
  EXPECT_LE(grid.cells[4].misses, 3);
  EXPECT_THAT(grid.findings, Contains(HasSubstr("poly against vtable")));
}

TEST(LabDispatch, RefusesACellThatUsedAnotherStrategy) {
  auto grid = result_of<Grid>({"dispatch", "--no-java", "--strategy=poly", "--call=virtual", "--inline=off",
                               "--receivers=1", "-n", "1", "--", "--dispatch=vtable"},
                              1);
  EXPECT_EQ(grid.cells.back().status, "unconfirmed");
  EXPECT_EQ(grid.cells.back().median, std::nullopt);
}

// The property `mood` says how it misbehaves.
Words moody_program() {
  return {"-cp", test::compile_java(R"(
public class Main {
  public static void main(String[] args) throws Exception {
    String mood = System.getProperty("mood", "fine");
    if (mood.equals("crash")) System.exit(3);
    if (mood.equals("hang")) Thread.sleep(100_000);
    System.out.println(mood.equals("odd") ? "took 2 s" : "took 1 s");
  }
})"),
          "--", "Main"};
}

TEST(LabCompare, CrossesTheFlagsAndAddsJava) {
  auto result = result_of<Comparison>(
      Words{"compare", "--vary", "dispatch=vtable,mono", "--vary", "inline=off,on", "--java", "-n", "2"} +
      seed("FiveInvokes") + Words{"--", "--jit-sync", "FiveInvokes"});
  ASSERT_EQ(result.cells.size(), 5);
  EXPECT_THAT(result.cells[2].flags, ElementsAre("--dispatch=mono", "--inline=off"));
  EXPECT_THAT(result.cells[2].used, HasSubstr(" mono"));
  EXPECT_EQ(result.cells[4].name, "java");
  EXPECT_EQ(result.findings.size(), 4);
}

TEST(LabCompare, ReportsCrashesAndHangs) {
  auto result = result_of<Comparison>(
      Words{"compare", "--vary", "Dmood=fine,crash,hang", "--timeout=3", "-n", "1"} + moody_program(), 1);
  EXPECT_THAT(result.cells, ElementsAre(Field(&Variant::status, "ok"), Field(&Variant::status, "crashed"),
                                        Field(&Variant::status, "hung")));
}

TEST(LabCompare, OutputsMustAgreeExceptWhereIgnored) {
  Words command{"compare", "--vary", "Dmood=fine,odd", "-n", "1"};
  EXPECT_THAT(result_of<Comparison>(command + moody_program(), 1).cells, Contains(Field(&Variant::status, "differs")));
  EXPECT_THAT(result_of<Comparison>(command + Words{"--ignore", "[0-9]+"} + moody_program()).cells,
              testing::Each(Field(&Variant::status, "ok")));
}

TEST(LabText, AlignsWideCharactersAndDropsControlCodes) {
  Table table{"T", {"name", "n"}, {{"单分派", "7"}, {"a\033b", "10"}}};
  EXPECT_EQ(to_text({table}, false), "T\n  name     n\n  单分派   7\n  a b     10\n");
}

TEST(LabCsv, FormulasStayText) {
  Table table{"", {"a", "b"}, {{"=SUM(A1)", "-1"}, {"say \"hi\", twice", "-Xint"}}};
  EXPECT_EQ(to_csv(table), "a,b\n\"'=SUM(A1)\",-1\n\"say \"\"hi\"\", twice\",\"'-Xint\"\n");
}

TEST(LabResults, DamagedFilesAreRefusedOrShown) {
  Grid grid;
  grid.cells.push_back({measured({1, 2}), "poly", "virtual", "off", 2, "cyclic"});
  const std::string text = to_json_text({grid});
  int refused = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    for (const char* damage : {"", "-", "9e99", "null", "\""}) {
      try {
        EXPECT_THAT(to_page({{"name", parse_result(std::string(text).replace(at, 1, damage))}}),
                    testing::EndsWith("</html>\n"));
      } catch (const std::runtime_error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_THROW(parse_result(std::string(100'000, '[')), std::runtime_error);
}

// The page as a browser has parsed it.
std::string in_chromium(const std::string& page) {
  host::TemporaryFolder profile;
  return test::run({test::chromium_command(profile) + Words{"--dump-dom", "file://" + page}}).out;
}

TEST(LabPage, ShowsResultsSideBySideAndKeepsSourceAsText) {
  host::TemporaryFolder folder;
  host::write_file(folder / "Zoo.java",
                   host::read_file(kZoo) + "// </table><script>document.title = 'broken'</script><img src=x>\n");
  ASSERT_EQ(lab({"sites", folder / "Zoo.java", "-o", folder / "sites.json"}).status, 0);
  Grid grid;
  for (int receivers : {1, 2})
    grid.cells.push_back({measured({1, 2}), "<b>poly", "virtual", "off", receivers, "cyclic"});
  for (const char* machine : {"one", "two"}) host::write_file(folder / machine, to_json_text({grid, "0", machine}));

  ASSERT_EQ(lab({"report", folder / "sites.json", folder / "one", folder / "two", "-o", folder / "page.html"}).status,
            0);
  std::string page = in_chromium(folder / "page.html");
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;document.title"));
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<script")), Not(HasSubstr("<img")), Not(HasSubstr("<b>"))));
  EXPECT_THAT(page, HasSubstr("Timeline of compiles"));
  EXPECT_THAT(page, testing::ContainsRegex("<h2>dispatch</h2>.*· one.*<polyline.*· two.*<polyline"));
}

}  // namespace
}  // namespace demi::lab
