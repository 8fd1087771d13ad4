// Every command keeps what it has measured when it is interrupted, leaves nothing behind, and records its origin.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "tests/support/java.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// Main RUNS SIGNAL TARGET [stubborn]. In the process that RUNS counts up to, it starts a child that signals the lab,
// which is its parent, or with a TARGET of "-" the lab's group. Then both stay.
constexpr const char* kProgram = R"(
import java.io.*;
public class Main {
  static boolean hasRun;
  static void stay() { for (;;) java.util.concurrent.locks.LockSupport.park(); }
  static int work(int x) { for (int i = 0; i < 300_000; i++) x = x * 31 + Integer.signum(i); return x; }
  public static void main(String[] args) throws Exception {
    work(1);
    if (hasRun) return;
    hasRun = true;
    try (var runs = new FileOutputStream("runs", true)) { runs.write(0); }
    if (new File("runs").length() < Integer.parseInt(args[0])) return;
    if (args.length > 3) Runtime.getRuntime().addShutdownHook(new Thread(Main::stay));
    String script = "trap '' INT TERM HUP; echo $$ $PPID > pids; kill -s $0 -- $1$2; exec sleep 100";
    String lab = Long.toString(ProcessHandle.current().parent().get().pid());
    new ProcessBuilder("sh", "-c", script, args[1], args[2], lab).start();
    stay();
  }
})";

class Interrupt : public testing::Test {
 protected:
  // The lab gets a group of its own, and a temporary folder that must end up empty.
  std::string interrupt(const Words& command, const Words& arguments, const std::string& redirection = "") {
    host::make_folders(folder_ / "tmp");
    Words lab{"setsid", "sh", "-c", "exec \"$@\" " + redirection, "sh", test::built("demi-lab")};
    host::Outcome outcome = test::run(
        {.words = lab + command + Words{"--format=json", "-cp", test::compile_java(kProgram), "--", "Main"} + arguments,
         .environment = {"TMPDIR=" + folder_ / "tmp"},
         .directory = folder_.path()});
    EXPECT_EQ(outcome.status, 130) << outcome.err;
    EXPECT_TRUE(std::filesystem::is_empty(folder_ / "tmp"));
    for (const std::string& process : host::split(host::read_file(folder_ / "pids"), ' '))
      EXPECT_NE(kill(std::stoi(process), 0), 0) << "a process is left";
    return outcome.out;
  }

  template <typename Body>
  static Body kept(const std::string& json) {
    Result result = parse_result(json);
    EXPECT_FALSE(result.complete);
    EXPECT_THAT(to_text(result, false), HasSubstr("Interrupted: "));
    return std::get<Body>(result.body);
  }

  host::TemporaryFolder folder_;
};

TEST_F(Interrupt, SitesKeepsItsCounts) {
  auto sites = kept<Sites>(interrupt({"sites"}, {"1", "TERM", ""}));
  EXPECT_EQ(sites.sites.at(0).calls, 300'000);
}

TEST_F(Interrupt, AsmKeepsItsCode) {
  EXPECT_THAT(kept<Disassembly>(interrupt({"asm", "--at", "Main.work"}, {"1", "INT", "-"})).listings,
              testing::Not(IsEmpty()));
}

TEST_F(Interrupt, ProfileKeepsItsSamples) {
  EXPECT_GT(kept<Profile>(interrupt({"profile"}, {"1", "HUP", "-"})).total, 0);
}

// The first round is an untimed and a timed run of the cell and of its control.
TEST_F(Interrupt, CompareKeepsWhatIsFinishedEvenIfTheProgramWillNotEnd) {
  auto comparison = kept<Comparison>(interrupt({"compare"}, {"5", "INT", "", "stubborn"}));
  EXPECT_EQ(comparison.stopped, "interrupt");
  EXPECT_EQ(comparison.cells.at(0).status, "ok");
  EXPECT_EQ(comparison.cells.at(0).samples.size(), 1);
}

TEST_F(Interrupt, BenchKeepsWhatIsFinished) {
  auto benchmarks = kept<Benchmarks>(interrupt({"bench", "--min-time=0", "--max-time=0"}, {"3", "TERM", "-"}));
  EXPECT_EQ(benchmarks.cells.at(0).samples.size(), 1);
}

TEST_F(Interrupt, TheResultGoesToAFileIfTheTerminalIsGone) {
  interrupt({"sites"}, {"1", "HUP", ""}, ">/dev/full 2>&1");
  Words files = host::files_under(folder_.path());
  ASSERT_THAT(files.at(0), testing::MatchesRegex("demi-lab-sites-[0-9]+.json"));
  EXPECT_EQ(kept<Sites>(host::read_file(folder_ / files[0])).sites.at(0).calls, 300'000);
}

TEST(Origin, IsRecordedAndShown) {
  Result result =
      parse_result(test::run({{test::built("demi-lab"), "vtable", "--format=json", "java.lang.Object"}}).out);
  EXPECT_TRUE(result.complete);
  EXPECT_THAT(result.commit, testing::MatchesRegex("[0-9a-f]{12,}(-dirty)?|unknown"));
  EXPECT_THAT(
      origin_of(result),
      testing::MatchesRegex("20..-..-..T..:..:..Z · commit .+ · JDK [1-9].+ · .+ · load [0-9.]+ on [1-9][0-9]* CPUs"));
  EXPECT_THAT(to_text(result, false), HasSubstr(origin_of(result)));
  EXPECT_THAT(to_page({{"", result}}), HasSubstr(escaped(origin_of(result))));
}

}  // namespace
}  // namespace demi::lab
