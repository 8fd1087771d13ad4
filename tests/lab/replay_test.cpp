// Recording a program's receivers, and replaying them.
#include "tools/lab/replay.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/java.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using host::Outcome;
using report::RecordedSite;
using report::Recording;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kSource = R"(
import java.lang.invoke.MethodHandles;
public class Main {
  interface Face { int face(); }
  static class A implements Face { int value() { return 1; } public int face() { return 1; } }
  static class B extends A { int value() { return 2; } public int face() { return 2; } }
  static class C extends B {}
  static class Only { int only() { return 1; } }
  static class Passing implements Runnable {
    public void run() { for (int i = 0; i < 20_000; i++) (i % 2 == 0 ? this : "").hashCode(); }
  }

  static int viaClass(A a) { return a.value(); }
  static int viaInterface(Face f) { return f.face(); }

  public static void main(String[] args) throws Exception {
    A a = new A(), b = new B(), c = new C();
    Only only = new Only();
    if (args[0].equals("phases")) {
      A[] turns = {a, a, b};
      for (int i = 0; i < 1_000_000; i++) viaClass(i < 750_000 ? turns[i % 3] : c);
      for (int i = 0; i < 200_000; i++) viaInterface(i % 2 == 0 ? a : c);
      for (int i = 0; i < 100_000; i++) only.only();
    } else if (args[0].equals("threads")) {
      Thread other = new Thread(() -> { for (int i = 0; i < 300_000; i++) viaClass(b); });
      other.start();
      for (int i = 0; i < 300_000; i++) viaClass(a);
      other.join();
    } else if (args[0].equals("unloading")) {
      byte[] bytes = Main.class.getResourceAsStream("Main$Passing.class").readAllBytes();
      for (int i = 0; i < 3; i++) {
        ((Runnable) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getDeclaredConstructor().newInstance()).run();
        System.gc();
      }
    }
  }
})";

Words program(const std::string& mode) {
  return {"--jit-threshold=200", "-cp", test::compile_java(kSource), "Main", mode};
}

Outcome lab(const Words& arguments) { return test::run({Words{test::built("demi-lab"), "replay"} + arguments}); }

// The program's own sites.
std::vector<RecordedSite> record(const std::string& mode) {
  host::TemporaryFolder folder;
  Outcome outcome = test::run_demi(Words{"--jit-sync", "--record-receivers=" + folder / "r.json"} + program(mode));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::vector<RecordedSite> sites = report::parse_recording(host::read_file(folder / "r.json")).sites;
  std::erase_if(sites, [](const RecordedSite& site) { return site.file != "Main.java"; });
  return sites;
}

TEST(Recorder, KeepsTheOrderInWindowsFromTheWholeRun) {
  std::vector<RecordedSite> sites = record("phases");
  ASSERT_EQ(sites.size(), 2) << "a call that is bound early is left out";
  const RecordedSite& hot = sites[0];
  EXPECT_EQ(hot.line, test::line_of(kSource, "a.value()"));
  EXPECT_EQ(hot.callee + " " + hot.call, "Main$A.value virtual");
  EXPECT_NEAR(hot.calls, 1'000'000, 1000);
  EXPECT_GE(hot.sequence.size(), 65'536);
  EXPECT_LE(hot.sequence.size(), 131'072);
  EXPECT_THAT(hot.receivers, testing::UnorderedElementsAre(FieldsAre("Main$A", "Main$A"), FieldsAre("Main$B", "Main$B"),
                                                           FieldsAre("Main$C", "Main$B")));
  std::string classes;
  for (uint8_t index : report::sequence_of(hot)) classes += hot.receivers[index].klass.back();
  EXPECT_THAT(classes.substr(0, 11), HasSubstr("AABAABAAB"));
  EXPECT_NEAR(static_cast<double>(classes.find('C')) / static_cast<double>(classes.size()), 0.75, 0.04);
  EXPECT_EQ(classes.find_first_not_of('C', classes.find('C')), std::string::npos);
  EXPECT_EQ(sites[1].call, "interface");
}

TEST(Recorder, GivesEachWindowToOneThread) {
  RecordedSite site = record("threads").at(0);
  EXPECT_LE(std::unique(site.sequence.begin(), site.sequence.end()) - site.sequence.begin(), 32);
}

TEST(Recorder, KeepsTheSitesOfUnloadedClasses) {
  std::vector<RecordedSite> sites = record("unloading");
  ASSERT_EQ(sites.size(), 3);
  for (const RecordedSite& site : sites) EXPECT_THAT(site.sequence.substr(0, 7), HasSubstr("ABABAB"));
}

TEST(Recording, SpellsEveryIndexAndRefusesOthers) {
  RecordedSite site;
  site.receivers.resize(256);
  site.sequence = report::spell_sequence(std::vector<uint8_t>{0, 25, 26, 255});
  EXPECT_EQ(site.sequence, "AZbAjV");
  EXPECT_THAT(report::sequence_of(site), ElementsAre(0, 25, 26, 255));
  site.receivers.resize(2);
  for (const char* wrong : {"C", "Ab", "A?", "zZ"}) {
    site.sequence = wrong;
    EXPECT_THROW(report::sequence_of(site), std::runtime_error) << wrong;
  }
}

TEST(Replay, TimesEveryStrategyAndCanBeRepeatedFromItsFile) {
  host::TemporaryFolder folder;
  Outcome first = lab(Words{"-n1", "--top=2", "-o", folder / "r.json", "--", "--pic-size=2"} + program("phases"));
  ASSERT_EQ(first.status, 0) << first.out << first.err;
  EXPECT_THAT(first.out, testing::AllOf(HasSubstr("A.value"), HasSubstr("cannot be told apart"), HasSubstr("inlining"),
                                        HasSubstr("demi-lab compare --vary dispatch=adaptive,")));
  auto replay = std::get<Replay>(parse_result(host::read_file(folder / "r.json")).body);
  size_t count = host::split(test::run_demi({"--list-strategies"}).out, '\n').size();
  ASSERT_EQ(replay.cells.size(), 3 * count);
  for (size_t i = 0; i < count; ++i) {
    const Replayed &all = replay.cells[i], &hot = replay.cells[count + i], &cool = replay.cells[2 * count + i];
    if (all.strategy == "itable") {
      EXPECT_EQ(hot.used + " " + cool.used, "vtable itable");
    } else if (all.strategy == "poly") {
      EXPECT_EQ(hot.used + "; " + cool.used, "poly, then table; poly");
    }
    // The control's process may be the one that the first strategy's sites take.
    if (i == 0) continue;
    auto hot_calls = static_cast<double>(replay.recording.sites[0].calls);
    auto cool_calls = static_cast<double>(replay.recording.sites[1].calls);
    EXPECT_NEAR(*all.median, (*hot.median * hot_calls + *cool.median * cool_calls) / (hot_calls + cool_calls), 1e-6);
  }

  Outcome second = lab({"-n1", "--from", folder / "r.json", "--strategy=vtable", "--top=1", "--format=json"});
  ASSERT_EQ(second.status, 0) << second.err;
  auto again = std::get<Replay>(parse_result(second.out).body);
  EXPECT_EQ(again.cells.size(), 2);
  EXPECT_EQ(again.recording.sites.at(0).sequence, replay.recording.sites[0].sequence);
  EXPECT_THAT(again.check, testing::EndsWith(" Main phases"));
}

TEST(Replay, SaysWhyThereIsNothingToReplay) {
  host::TemporaryFolder folder;
  host::write_file(folder / "other.json", "{\"format\": 1}");
  host::write_file(folder / "empty.json", report::to_text(Recording{}));
  const std::pair<Words, std::string> kCases[] = {
      {{"--from", folder / "empty.json"}, "nothing to replay"},
      {{"--from", folder / "other.json"}, "other.json holds no recording"},
      {{"--from", folder / "other.json", "--", "Main"}, "name no program"},
      {{"--strategy=best", "--", "Main"}, "there is no strategy 'best'; demi has adaptive, "},
      {{"--", "-cp", folder.path(), "Missing"}, "Missing"},
  };
  for (const auto& [arguments, complaint] : kCases) {
    Outcome outcome = lab(arguments);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

// Each row has the times of adaptive and poly: over all, then at each site. A tenth is a difference.
Replay advised(const std::vector<std::pair<double, double>>& times) {
  Replay replay;
  replay.strategies = {{"adaptive", "", {}}, {"poly", "", {}}};
  replay.recording.program = {"--", "Main", "it's"};
  for (int site = kAllSites; auto [adaptive, poly] : times) {
    if (site != kAllSites) {
      RecordedSite& recorded = replay.recording.sites.emplace_back();
      std::tie(recorded.file, recorded.line, recorded.calls) = std::tuple("<b>.java", 10 + site, 1000);
    }
    size_t first = replay.cells.size();
    replay.cells.insert(replay.cells.end(), {{{}, "adaptive", site}, {{}, "poly", site}});
    replay.cells[first].median = adaptive;
    replay.cells[first + 1].median = poly;
    ++site;
    double ratio = std::max(adaptive, poly) / std::min(adaptive, poly);
    replay.contrasts.push_back({first + (adaptive > poly ? 0 : 1), first + (adaptive > poly ? 1 : 0), ratio,
                                ratio - 0.1, ratio + 0.1, ratio > 1.1 ? "slower" : "indistinct"});
  }
  advise(replay);
  return replay;
}

TEST(ReplayAdvice, KeepsTheDefaultUnlessAnotherIsShownToWin) {
  Replay tie = advised({{2.1, 2}, {2.1, 2}});
  EXPECT_THAT(tie.findings, ElementsAre(HasSubstr("poly, adaptive cannot be told apart")));
  EXPECT_THAT(tie.advice, IsEmpty());
  EXPECT_EQ(tie.check, "demi-lab compare --vary dispatch=adaptive,poly -- Main 'it'\\''s'");

  Replay one_site = advised({{2, 3}, {2, 4}, {3, 2}});
  EXPECT_THAT(one_site.advice, ElementsAre("--dispatch-at=<b>.java:11=poly"));
  EXPECT_THAT(one_site.check, HasSubstr("compare --vary 'dispatch-at=default,<b>.java:11=poly' --"));

  Replay overall = advised({{3, 2}, {4, 2}, {2, 3}});
  EXPECT_THAT(overall.findings, testing::Contains(HasSubstr("poly is the fastest")));
  EXPECT_THAT(overall.advice, ElementsAre("--dispatch=poly", "--dispatch-at=<b>.java:11=adaptive"));
  EXPECT_THAT(to_page({{"saved", {overall}}}), testing::AllOf(HasSubstr("&lt;b&gt;.java:11"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(to_csv(view_of(overall).records), HasSubstr("<b>.java:10,,1000,poly,2.000"));
}

}  // namespace
}  // namespace demi::lab
