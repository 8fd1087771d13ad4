// The JDK's tools on a running demi, and heap dumps. Main.java runs the tools on itself, and reads the dumps.
#include <gmock/gmock.h>

#include <regex>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr std::string_view kDumpAsRead =
    "JAVA PROFILE 1.0.2 0 8\nends true, threads true\nparcel 1 -3 258\nparcel 2 -3 258\nparcel 3 -3 258\n";

Outcome run_with(const Words& flags, const Words& arguments) {
  static const std::string classes = compile_java(host::read_file(source_path("tests/diagnostics/Main.java")));
  return run_demi(flags + Words{"-cp", classes, "Main"} + arguments);
}

TEST(Diagnostics, TheJdksToolsSeeLocksObjectsAndSettingsThroughPrivateFiles) {
  host::TemporaryFolder folder;
  std::string out = run_with({"-Dcolour=teal", "-Xmx64m"}, {"tools", jdk_tool(""), folder / "a dump"}).out;
  EXPECT_THAT(out,
              ContainsRegex("\"left\" #[0-9]+ daemon prio=5 os_prio=0 cpu=[0-9.]+ms elapsed=[0-9.]+s tid=0x[0-9a-f]+ "
                            "nid=0x[0-9a-f]+ waiting on condition  .0x[0-9a-f]+.\n"
                            "   java.lang.Thread.State: WAITING .parking.\n"
                            "\tat jdk.internal.misc.Unsafe.park.java.base@[0-9][^/]*/Native Method.\n"
                            "\t- parking to wait for  <0x[0-9a-f]+> .a java.util.concurrent.locks.ReentrantLock"));
  std::smatch held;
  ASSERT_TRUE(std::regex_search(out, held, std::regex(R"(Main.java:\d+\)\n\t- locked (<0x\w{16}> \(a Main\$Base\)))")))
      << out;
  EXPECT_THAT(out,
              AllOf(HasSubstr("\t- waiting to lock " + held[1].str()), HasSubstr("ownable synchronizers:\n\t- <0x"),
                    ContainsRegex("Found one Java-level deadlock:\n=+\n\"left\":\n  waiting for ownable[^\n]*\n"
                                  "  which is held by \"right\"\n\n\"right\":\n  waiting to lock monitor[^\n]*\n"
                                  "  which is held by \"left\""),
                    HasSubstr("Found 1 deadlock.")));
  EXPECT_THAT(out, AllOf(HasSubstr("\ncolour=teal\n"), HasSubstr("-XX:MaxHeapSize=67108864"),
                         ContainsRegex(": +3 +72  Main.Parcel\n"), HasSubstr("Heap dump file created"),
                         HasSubstr("a dump: File exists"), HasSubstr("no flight recorder"), HasSubstr("listed true")));
  EXPECT_EQ(run_with({}, {"read", folder / "a dump"}).out, kDumpAsRead);

  std::smatch files;
  ASSERT_TRUE(std::regex_search(out, files, std::regex("file rw------- (.*)\nfile rw------- (.*)\nfile rw------- ")))
      << out;
  EXPECT_FALSE(host::exists(files[1]) || host::exists(files[2]));
}

TEST(Diagnostics, TheFirstOutOfMemoryErrorWritesADump) {
  host::TemporaryFolder folder;
  Outcome outcome =
      run_with({"-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=" + folder.path()}, {"fill"});
  EXPECT_THAT(outcome.out, HasSubstr("Java heap space\nDumping heap to " + folder / "java_pid"));
  EXPECT_THAT(outcome.err, HasSubstr("java.lang.OutOfMemoryError"));
  ASSERT_THAT(host::files_under(folder.path()), testing::SizeIs(1));
  EXPECT_EQ(run_with({}, {"read", folder / host::files_under(folder.path())[0]}).out, kDumpAsRead);
}

TEST(Diagnostics, BeansDumpThreadsAndTheHeap) {
  host::TemporaryFolder folder;
  Outcome outcome = run_with({}, {"bean", folder / "heap.hprof"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("\tat Main.bean(Main.java:"), testing::EndsWith(std::string(kDumpAsRead))))
      << outcome.err;
}

}  // namespace
}  // namespace demi::test
