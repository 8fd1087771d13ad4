// demi-lab sites on more than a small program: choosing sites, naming callers, the JDK's own programs, and sources.
#include "tools/lab/sites.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/lab/running.h"
#include "tests/support/java.h"
#include "tools/lab/sources.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

// Line N of park.Main$Loop.run makes 1000 - N calls and misses N times. The last five sites are the JDK's.
report::Report forty_five_sites() {
  report::Report report;
  for (int line = 1; line <= 45; ++line) {
    report::Site& site = report.sites.emplace_back();
    static_cast<report::Place&>(site) = {"park.Main$Loop", "run", "()V", "Main.java", line, line, line > 40};
    site.callee = line == 7 ? "park.Dog.bark" : "park.Cat.purr";
    site.calls = 1000 - line;
    site.misses = line;
  }
  return report;
}

std::vector<int> lines_chosen(const SiteOptions& options) {
  std::vector<int> lines;
  for (const report::Site& site : choose_sites(forty_five_sites(), options).sites) lines.push_back(site.line);
  return lines;
}

TEST(ChoosingSites, TheTablesAreShortAndTheRecordsWhole) {
  Sites sites = choose_sites(forty_five_sites(), {});
  View view = view_of(std::get<Sites>(parse_result(to_json_text({sites})).body));
  EXPECT_EQ(view.records.rows.size(), 40);
  EXPECT_THAT(to_text(view.tables, false), AllOf(HasSubstr("Main.java:15 "), Not(HasSubstr("Main.java:16 ")),
                                                 HasSubstr("and 25 more"), HasSubstr("and 5 in the JDK")));
  EXPECT_THAT(to_text(view_of(choose_sites(forty_five_sites(), {.top = 0})).tables, false), HasSubstr("Main.java:40 "));
}

TEST(ChoosingSites, SortsBeforeItCuts) {
  EXPECT_THAT(lines_chosen({.top = 2}), ElementsAre(1, 2));
  EXPECT_THAT(lines_chosen({.top = 2, .sort = "misses"}), ElementsAre(40, 39));
  EXPECT_THAT(lines_chosen({.with_library = true, .top = 1, .sort = "misses"}), ElementsAre(45));
  EXPECT_EQ(choose_sites(forty_five_sites(), {.top = 2}).left_out, 38);
}

TEST(ChoosingSites, MatchesALineAMethodOrACallee) {
  EXPECT_THAT(lines_chosen({.match = "Main.java:2"}), ElementsAre(2));
  EXPECT_THAT(lines_chosen({.match = "Dog.bark"}), ElementsAre(7));
  EXPECT_EQ(lines_chosen({.match = "Main.Loop.run"}).size(), 40);
  EXPECT_THAT(lines_chosen({.match = "Hen"}), ElementsAre());
}

TEST(LabSites, NamesTheCallerThatASiteWasInlinedInto) {
  std::string classes = test::compile_java(R"(class Main {
    static int leaf(int x) { return x + 1; }
    static int inner(int x) { return leaf(x); }
    static int middle(int x) { return inner(x); }
    static int outer(int x) { return middle(x); }
    public static void main(String[] a) { for (int i = 0; i < 20_000; i++) outer(i); } })");
  host::TemporaryFolder folder;
  host::Outcome run = lab({"sites", "--match", "Main.java:3", "-o", folder / "out", "--", "-cp", classes, "Main"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("Main.outer:5"));
  auto sites = std::get<Sites>(parse_result(host::read_file(folder / "out")).body);
  ASSERT_EQ(sites.sites.size(), 1);
  EXPECT_THAT(sites.sites[0].history,
              Contains(Field(&report::Decision::callers,
                             ElementsAre(Field(&report::Caller::method, "outer"), Field(&report::Caller::line, 4)))));
  EXPECT_THAT(lab({"sites", "--match", "nothing", "--", "-cp", classes, "Main"}).err,
              HasSubstr("no call site that ran matches 'nothing'"));
}

TEST(LabSites, TheModuleThatWasLaunchedIsTheProgram) {
  for (const Words& launch : {Words{"-m", "jdk.jartool/sun.tools.jar.Main"}, Words{"sun.tools.jar.Main"}}) {
    host::Outcome run = lab(Words{"sites", "--format=json", "--", "-Xint"} + launch + Words{"--version"});
    ASSERT_EQ(run.status, 0) << run.err;
    auto sites = std::get<Sites>(parse_result(run.out).body);
    EXPECT_THAT(sites.sites, Contains(Field(&report::Site::file, "GNUStyleOptions.java")));
    EXPECT_THAT(sites.sites, Each(Field(&report::Site::klass, testing::StartsWith("sun.tools.jar."))));
    EXPECT_GT(sites.library_left_out, 0);
  }
}

TEST(ReportText, IsReadTheSameWithAndWithoutSpaces) {
  report::Report report = forty_five_sites();
  report.sites[0].callee = "\"a\\b\"\n\x01 单";
  report.sites[0].calls = UINT64_MAX;
  report.sites[0].history.emplace_back().classes = {"", "]"};
  std::string text = report::to_text(report);
  EXPECT_EQ(report::parse_report(text).sites.at(0).callee, report.sites[0].callee);
  EXPECT_EQ(report::to_text(report::parse_report(text)), text);
  EXPECT_EQ(report::to_text(report::parse_report(" " + text)), text);
  EXPECT_ANY_THROW(report::parse_report(text.substr(0, text.size() / 2)));
}

TEST(Sources, AreFoundInArchivesAndToldApartByPackage) {
  host::TemporaryFolder folder;
  for (const char* package : {"a", "b", "java.base/java/util"}) {
    host::make_folders(folder / "src/" + package);
    host::write_file(folder / "src/" + package + "/List.java", std::string("  in ") + package + "\r\n");
  }
  ASSERT_EQ(test::run({{test::jdk_tool("jar"), "cf", folder / "lib-sources.jar", "-C", folder / "src", "."}}).status,
            0);
  auto list_in = [](const std::string& package) {
    return report::Place{package + ".List", "size", "()I", "List.java", 1, 0, package == "java.util"};
  };
  host::make_folders(folder / "jdk/bin");
  host::make_folders(folder / "jdk/lib");
  std::string jar = folder / "jdk/bin/jar";
  std::filesystem::create_symlink(test::jdk_tool("jar"), jar);
  std::vector places{list_in("a"), list_in("b"), list_in("java.util")};
  auto texts = [&](const Words& source_path) {
    std::vector<Source> sources = find_sources(places, source_path, {}, jar);
    return Words{text_at(sources, places[0]), text_at(sources, places[1]), text_at(sources, places[2])};
  };
  EXPECT_THAT(texts({folder / "src"}), ElementsAre("in a", "in b", "in java.base/java/util"));
  EXPECT_THAT(texts({folder / "lib-sources.jar"}), ElementsAre("in a", "in b", "in java.base/java/util"));
  EXPECT_EQ(text_at(find_sources({places[1]}, {}, {folder / "lib.jar"}, jar), places[1]), "in b");
  EXPECT_EQ(texts({folder / "src/a"})[2], "");
  std::filesystem::rename(folder / "lib-sources.jar", folder / "jdk/lib/src.zip");
  EXPECT_EQ(texts({})[2], "in java.base/java/util");
}

}  // namespace
}  // namespace demi::lab
