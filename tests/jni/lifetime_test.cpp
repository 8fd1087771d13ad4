// How threads and the process begin and end, where native code or the parent process has a part in it.
#include <gtest/gtest.h>

#include "tests/support/java.h"

namespace demi::test {
namespace {

// `main` is the body of a main method, which may use lifetime.cpp.
Outcome run_body(const std::string& main, const Words& flags = {}, const Words& wrapper = {}) {
  std::string source = R"(
    public class Main {
      static native void writeAtExit();
      static native boolean isTornDown();
      static native void readForEver();
      static native boolean runAttached(Runnable task);
      static native void waitInCriticalSection(int[] array);
      static volatile Object sink;

      static int length(int[] array) { return array.length; }
      static int nullsCaught() {
        int caught = 0;
        for (int i = 0; i < 20_000; i++) {
          try { length(i == 19_999 ? null : new int[1]); } catch (NullPointerException e) { caught++; }
        }
        return caught;
      }

      public static void main(String[] args) throws Exception {
        System.loadLibrary("lifetime");
        )" + main + "}}";
  Words program{"-Djava.library.path=" + built("tests"), "-cp", compile_java(source), "Main"};
  return run({wrapper + Words{built("demi")} + flags + program});
}

TEST(Exit, RunsNativeHandlersAfterJavaCodeHasStopped) {
  std::string prelude = R"(
    writeAtExit();
    readForEver();
    Thread daemon = new Thread(() -> {
      while (!isTornDown()) sink = new int[100];
      System.out.println("too late");
    });
    daemon.setDaemon(true);
    daemon.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> sink = null));
    switch (System.getProperty("end")) {
      case "exit" -> System.exit(3);
      case "halt" -> Runtime.getRuntime().halt(4);
      case "signal" -> { sun.misc.Signal.raise(new sun.misc.Signal("TERM")); daemon.join(); }
    })";
  for (auto [end, status] : {std::pair{"return", 0}, {"exit", 3}, {"halt", 4}, {"signal", 143}}) {
    Outcome outcome = run_body(prelude, {std::string("-Dend=") + end});
    EXPECT_EQ(outcome.out, "buffered\nhandler\ndestructor\n") << end << outcome.err;
    EXPECT_EQ(outcome.status, status) << end;
  }
}

TEST(NativeLibrary, GoesWithItsLoaderAndCanThenBeLoadedByAnother) {
  Outcome outcome = run_main(R"(
    public class Main {
      public static class User { static { System.loadLibrary("lifetime"); } }

      static class Loader extends ClassLoader {
        Loader(byte[] bytes) throws Exception {
          Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
          System.out.println("loaded");
        }
      }

      public static void main(String[] args) throws Exception {
        byte[] bytes = Main.class.getResourceAsStream("Main$User.class").readAllBytes();
        new Loader(bytes);
        for (;; System.gc()) {
          try {
            new Loader(bytes);
            return;
          } catch (UnsatisfiedLinkError stillLoaded) {
            Thread.sleep(5);
          }
        }
      }
    })",
                             {"-Djava.library.path=" + built("tests")});
  EXPECT_EQ(outcome.out, "loaded\nJNI_OnUnload\nloaded\n") << outcome.err;
}

TEST(InheritedMask, LetsNullChecksAndTerminationWork) {
  Outcome outcome = run_body(R"(
    System.out.println(nullsCaught());
    Process child = new ProcessBuilder("sleep", "100").start();
    child.destroy();
    System.out.println(child.waitFor());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    new ProcessBuilder("sh", "-c", "kill " + ProcessHandle.current().pid()).start();
    Thread.currentThread().join();)",
                             {"--jit-sync"}, {"env", "--block-signal=SEGV,BUS,ILL,FPE,TERM,INT,HUP,QUIT"});
  EXPECT_EQ(outcome.out, "1\n143\nhook\n") << outcome.err;
  EXPECT_EQ(outcome.status, 143);
}

TEST(AttachedThread, JoinsItsGroupOnceSurvivesNullsAndLeavesNoLockBehind) {
  Outcome outcome = run_body(R"(
    Runnable task = () -> {
      System.gc();
      System.out.println(Thread.activeCount() + " " + nullsCaught());
    };
    System.out.println(runAttached(task));
    Thread next = new Thread(() -> System.out.println(Thread.holdsLock(task)));
    next.start();
    next.join();
    synchronized (task) { System.out.println(Thread.activeCount()); })",
                             {"--jit-sync"});
  EXPECT_EQ(outcome.out, "2 1\ntrue\nfalse\n1\n") << outcome.err;
}

TEST(CriticalSection, HoldsUpNeitherTheWorldNorTheExit) {
  Outcome outcome = run_body(R"(
    var element = java.lang.invoke.MethodHandles.arrayElementVarHandle(int[].class);
    for (boolean letsItEnd : new boolean[] {true, false}) {
      int[] array = new int[3];
      Thread waiter = new Thread(() -> waitInCriticalSection(array));
      waiter.setDaemon(true);
      waiter.start();
      while ((int) element.getVolatile(array, 0) == 0) Thread.yield();
      System.out.println(waiter.getStackTrace()[0].getMethodName());
      if (!letsItEnd) System.exit(5);
      System.gc();
      element.setVolatile(array, 1, 1);
      for (int i = 0; i < 100; i++) sink = new int[100_000];
      waiter.join();
      System.out.println(array[2]);
    })");
  EXPECT_EQ(outcome.out, "waitInCriticalSection\n3\nwaitInCriticalSection\n") << outcome.err;
  EXPECT_EQ(outcome.status, 5);
}

}  // namespace
}  // namespace demi::test
