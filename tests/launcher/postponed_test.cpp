// The daemons of the boot start as soon as they are needed, however long they could have waited.
#include <gtest/gtest.h>

#include <csignal>

#include "tests/support/java.h"

namespace demi::test {
namespace {

const char* const kProgram = R"(
import java.lang.ref.*;

public class Main {
  static boolean hasFinalizer() throws Exception {
    for (String task : new java.io.File("/proc/self/task").list()) {
      try (var name = new java.io.FileInputStream("/proc/self/task/" + task + "/comm")) {
        if (name.read() == 'F') return true;
      } catch (java.io.IOException ended) {}
    }
    return false;
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "nothing" -> {
        Thread.sleep(50);
        System.out.print(hasFinalizer());
        return;
      }
      case "reference" -> {
        var queue = new ReferenceQueue<Object>();
        var weak = new WeakReference<>(new Object(), queue);
        System.gc();
        System.out.print(queue.remove(30_000) == weak);
        return;
      }
      case "signal" -> sun.misc.Signal.raise(new sun.misc.Signal("TERM"));
      case "thread" -> {
        Thread own = new Thread(() -> {});
        own.setDaemon(true);
        own.start();
        own.join();
      }
    }
    for (int i = 0; i < 3000 && (args[0].equals("signal") || !hasFinalizer()); i++) Thread.sleep(10);
    System.out.print(hasFinalizer());
  }
})";

Outcome demi(const std::string& task, const std::string& millis = "60000") {
  return run_demi({"--postponed-daemon-millis=" + millis, "-cp", compile_java(kProgram), "Main", task});
}

TEST(PostponedDaemons, WaitWhileNothingNeedsThem) { EXPECT_EQ(demi("nothing").out, "false"); }

TEST(PostponedDaemons, StartAfterAWhile) { EXPECT_EQ(demi("wait", "20").out, "true"); }

TEST(PostponedDaemons, StartForAReferenceASignalOrAnotherThread) {
  EXPECT_EQ(demi("reference").out, "true");
  EXPECT_EQ(demi("signal").status, 128 + SIGTERM);
  EXPECT_EQ(demi("thread").out, "true");
}

}  // namespace
}  // namespace demi::test
