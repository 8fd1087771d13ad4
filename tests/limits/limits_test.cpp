// What demi says and does at its limits, under the system's limits, and when it faults.
#include <gmock/gmock.h>

#include <array>
#include <csignal>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string main_of(const std::string& body) {
  return "public class Main { public static void main(String[] args) throws Exception {\n" + body + "\n} }";
}

TEST(Limits, AHeapThatIsTooLargeIsRefused) {
  for (const std::string flag : {"-Xmx", "-Xms"}) {
    Outcome outcome = run_demi({flag + "32769m", "-version"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(flag), HasSubstr("32g")));
  }
}

TEST(Limits, TheHeapGrowsWithTheLiveDataAndGivesMemoryBack) {
  Outcome outcome = run_main(R"(
    import java.nio.file.*;
    public class Main {
      static byte[][] blocks = new byte[64][];
      static long residentMiB() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) >> 8;
      }
      public static void main(String[] args) throws Exception {
        for (int i = 0; i < blocks.length; i++) java.util.Arrays.fill(blocks[i] = new byte[2 << 20], (byte) 1);
        long full = residentMiB();
        blocks = null;
        System.gc();
        System.out.print(full > 128 && residentMiB() < full - 96);
      }
    })");
  EXPECT_EQ(outcome.out, "true");
}

// AddressSanitizer cannot start in a small address space, and has fault handlers of its own.
#ifndef __SANITIZE_ADDRESS__

// `limit` is the arguments of ulimit.
Outcome run_under(const std::string& limit, const std::string& heap, const std::string& body) {
  std::string script = "ulimit " + limit + " && exec \"$@\"";
  return run({.words = {"sh", "-c", script, "sh", built("demi"), heap, "-cp", compile_java(main_of(body)), "Main"}});
}

TEST(Limits, TheLargestHeapIsWhatTheVmLeavesOf32GiB) {
  for (const Words& flags : {Words{"-Xmx32g"}, Words{"-XX:MaxRAM=1t"}}) {
    Outcome outcome = run_main(main_of("System.out.print(Runtime.getRuntime().maxMemory() >> 30);"), flags);
    EXPECT_EQ(outcome.out + outcome.err, "30");
  }
}

TEST(Limits, RunningCodeIsReplacedWhenTheHeapGrowsPast4GiB) {
  std::string name = "HeapGrowsUnderHotCode";
  std::string classes =
      compile_java(host::read_file(source_path("tests/programs/jit/" + name + ".java")), name + ".java");
  Outcome outcome =
      run_demi({"--narrow-old-bytes=6m", "--jit-sync", "--dispatch=poly", "--log=deopt", "-cp", classes, name});
  EXPECT_EQ(outcome.out, "wrong sums: 0\n");
  EXPECT_THAT(outcome.err, HasSubstr("references must be decoded"));
}

// Each is less than java needs, unless flags shrink its own reservations.
constexpr std::array kTightLimits{"-v 290000", "-d 60000"};

TEST(Limits, AProgramRunsUnderATightLimitOnMappings) {
  for (const char* limit : kTightLimits) {
    Outcome outcome = run_under(limit, "-Xmx16m", R"(
      var kept = new java.util.concurrent.ConcurrentHashMap<Integer, String>();
      Thread other = new Thread(() -> { for (int i = 0; i < 500_000; i++) kept.put(i % 5000, "n" + i); });
      other.start();
      other.join();
      System.gc();
      System.out.print(kept.get(7));)");
    EXPECT_EQ(outcome.out + outcome.err, "n495007") << limit;
  }
}

TEST(Limits, AnArrayBeyondALimitOnMappingsIsAnErrorThatTheProgramSurvives) {
  for (const char* limit : kTightLimits) {
    Outcome outcome = run_under(limit, "-Xmx1g", R"(
      try { System.out.print(new byte[500 << 20].length); } catch (OutOfMemoryError e) { System.out.print("caught "); }
      for (int i = 0; i < 10; i++) System.out.print(new byte[12 << 20].length >> 20);)");
    EXPECT_EQ(outcome.out + outcome.err, "caught 12121212121212121212") << limit;
  }
}

TEST(Limits, ALimitOnMappingsThatTheVmReachesIsNamed) {
  Outcome outcome = run_under("-d 70000", "-Xmx1g", "for (Object[] list = null;;) list = new Object[] {list};");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot map"), HasSubstr("ulimit -d")));
}

TEST(Limits, AThreadThatCannotStartIsAnErrorThatTheProgramSurvives) {
  Outcome outcome = run_under("-v 1000000", "-Xmx256m", R"(
    Thread thread = new Thread(null, null, "huge", 1 << 30);
    try { thread.start(); } catch (OutOfMemoryError e) { System.out.println(e.getMessage()); }
    System.out.println(thread.getState());
    new Thread(() -> System.out.println("a small one runs")).start();)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("unable to create native thread"), HasSubstr("NEW\na small one runs")));
}

TEST(Faults, TheReportNamesTheSignalTheJavaStackAndTheWayRoundTheCompiler) {
  Outcome outcome = run_main(main_of(R"(var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    ((sun.misc.Unsafe) field.get(null)).putLong(8, 1);)"));
  EXPECT_EQ(outcome.signal, SIGSEGV);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("SIGSEGV"), HasSubstr("at Main.main(Main.java:4)"), HasSubstr("-Xint")));
}

#endif

TEST(Faults, AnAccessToATruncatedMappedFileThrowsEachTime) {
  constexpr const char* kSource = R"(
    import static java.nio.file.StandardOpenOption.*;
    import java.nio.*;
    import java.nio.channels.FileChannel;
    import java.nio.file.Files;
    public class Main {
      static final int SIZE = 1 << 20;
      static ByteBuffer buffer;
      static long sum(int step) {
        long sum = 0;
        for (int at = 0; at < SIZE; at += step) sum += buffer.get(at);
        return sum;
      }
      static void attempt(java.util.concurrent.Callable<Object> access) throws Exception {
        try { System.out.print(access.call() + " "); } catch (InternalError e) { System.out.print("error "); }
      }
      public static void main(String[] args) throws Exception {
        FileChannel file = FileChannel.open(Files.createTempFile("mapped", null), READ, WRITE, DELETE_ON_CLOSE);
        buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE).put(0, (byte) 7);
        file.truncate(1);
        attempt(() -> buffer.get(0));
        attempt(() -> buffer.get(SIZE / 2));
        attempt(() -> buffer.get(SIZE / 2));
        attempt(() -> buffer.putLong(SIZE / 2, -1));
        attempt(() -> buffer.get(0, new byte[SIZE]));
        file.write(ByteBuffer.wrap(new byte[] {35}), SIZE - 64);
        for (int i = 0; i < 100; i++) sum(64);
        attempt(() -> sum(64));
        file.truncate(1);
        attempt(() -> sum(4096));
      }
    })";
  for (const char* mode : {"-Xint", "--jit-sync"}) {
    EXPECT_EQ(run_main(kSource, {mode}).out, "7 error error error error 42 error ") << mode;
  }
}

TEST(Limits, ARecursionThatLeavesCompiledCodeAtEveryLevelOverflowsCleanly) {
  // Each failed guard turns one compiled frame into eight interpreted ones, the youngest of which calls the code again.
  Outcome outcome = run_main(R"(public class Main {
    static final int[] ONES = {1, 1, 1};
    static int a(int n) { return b(n) + 1; }
    static int b(int n) { return c(n) + 1; }
    static int c(int n) { return d(n) + 1; }
    static int d(int n) { return e(n) + 1; }
    static int e(int n) { return f(n) + 1; }
    static int f(int n) { return g(n) + 1; }
    static int g(int n) { return h(n) + 1; }
    static int h(int n) { return n == 0 ? 0 : a(n - ONES[n % 3]) + 1; }
    public static void main(String[] args) {
      String kept = "whole ";
      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 30; i++) a(i % 5);
        try { a(1_000_000_000); } catch (StackOverflowError e) { System.out.print(kept.toUpperCase() + a(100) + ";"); }
      }
    }
  })",
                             {"-Xss2m", "--jit-sync", "--jit-threshold=20", "--deopt-stress", "--deopt-stress-gap=1",
                              "--deopt-stress-step=1024"});
  EXPECT_EQ(outcome.out, "WHOLE 807;WHOLE 807;WHOLE 807;") << outcome.err;
}

TEST(Limits, WhatJavacWritesForSynchronizedIsCompiled) {
  Outcome outcome = run_main(R"(
    public class Main {
      static int locks(Object lock, int turns) {
        outer:
        for (int i = 0; i < turns; i++) {
          synchronized (lock) {
            try {
              synchronized (lock) {
                lock = i == 1 ? Main.class : lock;
                if (i == 2) continue;
                if (i == turns - 1) return 7 / (turns - 4);
                synchronized (i == 0 ? lock : "") { if (turns == 2) break outer; }
              }
            } catch (ArithmeticException e) {
              synchronized (e) { return -1; }
            } finally {
              synchronized (lock) { turns--; }
            }
          }
        }
        return 0;
      }
      public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) locks(args, i % 9);
      }
    })",
                             {"--jit-sync", "--log=jit"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("compiled Main.locks"), testing::Not(HasSubstr("refused Main.locks"))));
}

TEST(ThreadDump, SigquitShowsWhoWaitsForWhomAndTheProgramGoesOn) {
  Outcome outcome = run_main(main_of(R"(
    Thread blocked = new Thread(() -> { synchronized (args) { } }, "patient");
    synchronized (args) {
      blocked.start();
      while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
      new ProcessBuilder("sh", "-c", "kill -QUIT " + ProcessHandle.current().pid()).start().waitFor();
      Thread.sleep(1000);
    })"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("\"patient\""), HasSubstr("BLOCKED"), HasSubstr("- waiting to lock <0x"),
                                 HasSubstr("- locked <0x"), HasSubstr("at Main.main(Main.java:")));
}

}  // namespace
}  // namespace demi::test
