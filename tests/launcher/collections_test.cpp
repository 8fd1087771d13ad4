// The logs and the beans tell the same story of a run's collections.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

// It prints what its listener has heard, in the form of the log.
const char* const kListener = R"java(
import com.sun.management.*;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.concurrent.*;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;
public class Main {
  static Object[] kept = new Object[100_000];
  static volatile Object sink;
  public static void main(String[] args) throws Exception {
    BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    var collector = ManagementFactory.getGarbageCollectorMXBeans().get(0);
    ((NotificationEmitter) collector).addNotificationListener((notice, none) -> heard.add(notice.getUserData()), null, null);
    for (int i = 0; i < 800_000; i++) kept[i % kept.length] = new long[24];
    for (int i = 0; i < 8; i++) sink = new byte[16 << 20];
    sink = kept = null;
    System.gc();
    for (String cause = ""; !cause.equals("System.gc()"); ) {
      var notice = GarbageCollectionNotificationInfo.from((CompositeData) heard.take());
      GcInfo info = notice.getGcInfo();
      MemoryUsage before = info.getMemoryUsageBeforeGc().get("Heap"), after = info.getMemoryUsageAfterGc().get("Heap");
      cause = notice.getGcCause();
      System.out.printf("GC(%d) %s (%s) %dM->%dM(%dM)%n", info.getId() - 1, notice.getGcAction(), cause,
          before.getUsed() >> 20, after.getUsed() >> 20, after.getCommitted() >> 20);
      if (cause.equals("System.gc()")) System.exit(after.getCommitted() < before.getCommitted() ? 0 : 3);
    }
  }
})java";

TEST(Collections, TheLogAndTheNoticesAgree) {
  Outcome outcome =
      run_main(kListener, {"-Xmx96m", "--compacted-old-bytes=0", "--least-old-growth=256k", "-Xlog:gc:stderr:none"});
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("Pause Young (Normal) (Allocation Failure) "),
                                 HasSubstr("Pause Young (Concurrent Start) "), HasSubstr(" (Humongous Allocation) "),
                                 HasSubstr("Pause Full (System.gc()) ")));
  std::string log = std::regex_replace(outcome.err, std::regex(R"( [0-9]+\.[0-9]{3}ms)"), "");
  log = std::regex_replace(log, std::regex(R"(Pause (Full|Young \(Mixed\)))"), "end of major GC");
  log = std::regex_replace(log, std::regex(R"(Pause Young \((Normal|Concurrent Start)\))"), "end of minor GC");
  EXPECT_THAT(log, HasSubstr(outcome.out));
  EXPECT_THAT(outcome.out, HasSubstr("end of minor GC (Allocation Failure) "));
}

TEST(Collections, TheOwnLogGivesKindCauseAndSizes) {
  Outcome outcome =
      run_main("public class Main { public static void main(String[] args) { System.gc(); } }", {"--log=gc"});
  EXPECT_THAT(outcome.err,
              ContainsRegex(R"(collected: full: for System.gc\(\), [0-9]+ KiB -> [0-9]+ KiB of [0-9]+ KiB)"));
}

}  // namespace
}  // namespace demi::test
