// demi-lab report, on the files that demi --report writes.
#include "tools/lab/saved_files.h"

#include <gmock/gmock.h>

#include <stdexcept>

#include "tests/support/java.h"

namespace demi::lab {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const char* const kSource = R"(
public class Main {
  int next(int x) { return x + 1; }
  public static void main(String[] args) {
    Main it = new Main();
    for (int i = 0; i < 5432;) i = it.next(i);
    System.gc();
  }
})";

std::string page_of(const std::string& report, const host::TemporaryFolder& folder) {
  host::Outcome outcome =
      test::run({{test::built("demi-lab"), "report", report, "--source-path", folder.path(), "-o", folder / "p.html"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return host::read_file(folder / "p.html");
}

std::string page_of_run(const Words& flags) {
  host::TemporaryFolder folder;
  host::write_file(folder / "Main.java", kSource);
  EXPECT_EQ(test::run_main(kSource, Words{"--jit-sync", "--report=" + folder / "r.json"} + flags).status, 0);
  return page_of(folder / "r.json", folder);
}

TEST(VmReport, APlainOneShowsItsEvents) {
  EXPECT_THAT(page_of_run({}), AllOf(HasSubstr("<td>Main.next</td><td>Main.java:3</td><td>compiled quick"),
                                     HasSubstr("collected full"), HasSubstr("<svg"), Not(HasSubstr("<h2>sites"))));
}

TEST(VmReport, EachPartShowsAsItsCommandWould) {
  EXPECT_THAT(page_of_run({"--count-sites", "--report-code=Main.next", "--sample"}),
              AllOf(HasSubstr("5432 × next"), HasSubstr("; Main.java:3  int next(int x)"), HasSubstr("<h2>profile"),
                    Not(HasSubstr("in a run of"))));
  EXPECT_THAT(page_of_run({"--inspect=tables"}), HasSubstr("<td>next(int)</td><td>Main</td>"));
  EXPECT_THAT(page_of_run({"--inspect=calls"}), HasSubstr("looks in Main; runs Main.next"));
}

TEST(VmReport, OneOfTheFirstReleaseOpens) {
  std::string page = page_of(test::source_path("tests/lab/format1/report.json"), host::TemporaryFolder());
  for (const char* part : {"vtable", "explain", "sites", "asm", "events"})
    EXPECT_THAT(page, HasSubstr(std::string("<h2>") + part));
}

TEST(VmReport, ADamagedOneIsRefusedByName) {
  host::TemporaryFolder folder;
  auto refusal = [&](const std::string& text, const std::string& cause) {
    host::write_file(folder / "r.json", text);
    EXPECT_THAT([&] { open_files({folder / "r.json"}, {}); },
                ThrowsMessage<std::runtime_error>(AllOf(HasSubstr("r.json is not"), HasSubstr(cause))));
  };
  report::Report report;
  refusal(R"({"format":1,"events":[]})", "key 'version' not found");
  report.samples.stacks.push_back({"main", "full", {0}, 1});
  refusal(report::to_text(report), "lacks a frame");
  report.format = 2;
  refusal(report::to_text(report), "it has format 2");
}

}  // namespace
}  // namespace demi::lab
