// Stored results and reports still open. The samples in format1/ are cut to a few records, and have exactly the keys
// that their command first wrote in JSON format 1, which began at commit 2566910. Never regenerate them or add a key.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/java.h"
#include "tools/lab/results/results.h"

namespace demi::lab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string sample_path(const std::string& name) { return test::source_path("tests/lab/format1/" + name + ".json"); }

void expect_every_value_kept(const std::string& stored, const std::string& rewritten) {
  nlohmann::json values = nlohmann::json::parse(stored).flatten();
  nlohmann::json kept = nlohmann::json::parse(rewritten).flatten();
  for (const auto& [pointer, value] : values.items()) EXPECT_EQ(kept.at(pointer).dump(), value.dump()) << pointer;
}

template <typename Body>
Body open_result(const std::string& command) {
  std::string stored = host::read_file(sample_path(command));
  Result result = parse_result(stored);
  expect_every_value_kept(stored, to_json_text(result));
  EXPECT_EQ(result.saved_code, "off");
  return std::get<Body>(result.body);
}

TEST(StoredResults, Vtable) {
  auto tables = open_result<ClassTables>("vtable");
  EXPECT_EQ(tables.klass, "Z$C");
  EXPECT_EQ(tables.slots.at(1).parent_owner, "Z$B");
  EXPECT_EQ(tables.interface_table.at(0).home_slot, 29);
}

TEST(StoredResults, Explain) {
  auto explanation = open_result<Explanation>("explain");
  EXPECT_EQ(explanation.calls.at(0).receivers.at(1).owner, "Z$C");
  EXPECT_EQ(explanation.calls.at(1).bound_by, "resolution");
  EXPECT_EQ(explanation.calls.at(1).why, "");
}

TEST(StoredResults, Sites) {
  report::Site site = open_result<Sites>("sites").sites.at(0);
  EXPECT_THAT((std::vector{site.calls, site.hits, site.misses, site.receivers.at(1).count}), ElementsAre(60, 8, 1, 10));
}

TEST(StoredResults, Asm) {
  MachineInstruction jump = open_result<Disassembly>("asm").listings.at(0).instructions.at(3);
  EXPECT_EQ(jump.text, "jmp <prologue stub>");
  EXPECT_EQ(jump.line, 5);
}

TEST(StoredResults, Dispatch) {
  Cell cell = open_result<Grid>("dispatch").cells.at(1);
  EXPECT_EQ(cell.strategy, "mono");
  EXPECT_EQ(cell.median, 1.85);
  EXPECT_EQ(cell.hits, 129023);
}

TEST(StoredResults, Compare) {
  Variant variant = open_result<Comparison>("compare").cells.at(1);
  EXPECT_EQ(variant.name, "inline=on");
  EXPECT_EQ(variant.saved_code, "off");
  EXPECT_EQ(variant.median, 20.42271);
}

TEST(StoredResults, Profile) { EXPECT_FALSE(open_result<Profile>("profile").samples.stacks.empty()); }

TEST(StoredResults, Replay) {
  auto replay = open_result<Replay>("replay");
  EXPECT_EQ(replay.recording.sites.at(0).calls, 17955);
  EXPECT_THAT(replay.advice, ElementsAre("--dispatch=poly"));
}

TEST(StoredResults, Bench) { EXPECT_FALSE(open_result<Benchmarks>("bench").cells.at(0).samples.empty()); }

TEST(StoredResults, Explore) {
  auto exploration = open_result<Exploration>("explore");
  EXPECT_EQ(exploration.methods.at(5).method, "main");
  EXPECT_EQ(exploration.compilations.at(0).tier, "quick");
}

TEST(StoredResults, TheVmsReport) {
  std::string stored = host::read_file(sample_path("report"));
  report::Report report = report::parse_report(stored);
  expect_every_value_kept(stored, report::to_text(report));
  EXPECT_EQ(report.saved_code, "off");
  EXPECT_EQ(report.events.at(0).kind, "compiled");
  EXPECT_EQ(report.sites.at(0).calls, 60);
  EXPECT_EQ(report.code.at(0).bytes.size(), 67);
  EXPECT_EQ(report.tables.parent, "Z$B");
  EXPECT_EQ(report.calls.at(0).named_method, "g");
}

TEST(StoredResults, EveryCommandHasOneAndTheyMakeAPage) {
  host::TemporaryFolder folder;
  Words words{test::built("demi-lab"), "report", "-o", folder / "page.html"};
  for (const char* command : kCommands) words.push_back(sample_path(command));
  host::Outcome outcome = test::run({words});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::string page = host::read_file(folder / "page.html");
  for (const char* command : kCommands) EXPECT_THAT(page, HasSubstr(std::string("<h2>") + command));
  EXPECT_THAT(page, HasSubstr("at resolution, to the method in Z<"));
}

}  // namespace
}  // namespace demi::lab
