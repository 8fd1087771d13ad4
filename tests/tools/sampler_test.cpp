// demi --sample. Samples count processor time, so a loaded machine changes nothing here; and where a share is judged,
// the margin follows from how many samples the system has allowed.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>
#include <map>
#include <random>

#include "runtime/base/fatal.h"
#include "tests/support/java.h"
#include "tools/report/stack_counts.h"

namespace demi::test {
namespace {

using report::SampledFrame;
using report::SampledStack;
using report::Samples;
using testing::HasSubstr;

using Frames = std::vector<SampledFrame>;

uint64_t count_where(const Samples& samples, const std::function<bool(const SampledStack&, const Frames&)>& holds) {
  uint64_t count = 0;
  for (const SampledStack& stack : samples.stacks) {
    Frames frames;
    for (uint32_t index : stack.frames) frames.push_back(samples.frames.at(index));
    if (holds(stack, frames)) count += stack.count;
  }
  return count;
}

uint64_t total_of(const Samples& samples) {
  return count_where(samples, [](auto&, auto&) { return true; });
}

// "Main.main;Main.heavy;[collector]", from the outermost frame.
std::string path_of(const Frames& frames) {
  std::string path;
  for (const SampledFrame& frame : frames)
    path += (frame.klass.empty() ? frame.symbol : frame.klass + "." + frame.method) + ";";
  return path;
}

uint64_t count_of(const Samples& samples, const std::string& activity, const std::string& part_of_path) {
  return count_where(samples, [&](const SampledStack& stack, const Frames& frames) {
    return (activity.empty() || stack.activity == activity) && path_of(frames).find(part_of_path) != std::string::npos;
  });
}

// The rounds are short, so that each loop meets the same machine, and uneven, so that they keep step with no clock.
constexpr const char* kLoops = R"(
  public class Main {
    static long step(long x) { return (x ^ x >>> 29) * 0xbf58476d1ce4e5b9L + 1; }
    static long spin(long x, int n) { for (int i = 0; i < n; i++) x = step(x); return x; }
    static long heavy(long x, int n) { return spin(x, 3 * n); }
    static long light(long x, int n) { return spin(x, n); }
    static long both(long x, int n) {
      for (int i = 3 * n; i > 0; i--) x = (x ^ x >>> 29) * 0xbf58476d1ce4e5b9L + 1;  // three parts
      for (int i = n; i > 0; i--) x = (x ^ x >>> 29) * 0xbf58476d1ce4e5b9L + 1;  // one part
      return x;
    }
    static long round(long x, int n) { return both(light(heavy(x, n), n), n); }
    public static void main(String[] arguments) {
      long x = 1;
      for (int i = 0; i < 5000; i++) x = round(x, 2);
      for (int i = Integer.getInteger("rounds"); i > 0; i--) x = round(x, 500 + (int) (x >>> 54));
      System.out.println(x);
    }
  })";

// A sample counts for one interval, or for a whole tick of the kernel, and the heavy ones add most to the variance.
void expect_three_to_one(const Samples& samples, uint64_t three, uint64_t one) {
  ASSERT_GT(three + one, 0U);
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  auto heaviest = static_cast<uint64_t>(tick.tv_nsec / samples.interval_ns + 1);
  uint64_t both = three + one;
  uint64_t squares = std::min(both * heaviest, both + (total_of(samples) - samples.taken) * heaviest);
  double deviation = std::sqrt(0.75 * 0.25 * static_cast<double>(squares)) / static_cast<double>(both);
  EXPECT_NEAR(static_cast<double>(three) / static_cast<double>(both), 0.75, std::max(0.05, 5.5 * deviation));
}

Samples expect_shares_of_loops(const std::string& tier, const Words& flags) {
  int rounds = tier != "interpreter" ? 60'000 : kDebugBuild ? 2500 : 10'000;
  Observed run =
      observe_main(kLoops, flags + Words{"--sample=2000", "--jit-sync", "-Drounds=" + std::to_string(rounds)});
  EXPECT_EQ(run.status, 0) << run.err;
  const Samples& samples = run.report.samples;
  EXPECT_EQ(samples.interval_ns, 500'000);
  expect_three_to_one(samples, count_of(samples, tier, "Main.main;Main.round;Main.heavy;Main.spin;"),
                      count_of(samples, tier, "Main.main;Main.round;Main.light;Main.spin;"));
  auto at_line = [&](const char* marker) {
    return count_where(samples, [&](const SampledStack& stack, const Frames& frames) {
      return stack.activity == tier && frames.back().method == "both" && frames.back().line == line_of(kLoops, marker);
    });
  };
  expect_three_to_one(samples, at_line("three parts"), at_line("one part"));
  return samples;
}

uint64_t count_in_step(const Samples& samples, bool is_inlined) {
  return count_where(samples, [&](const SampledStack&, const Frames& frames) {
    return frames.back().method == "step" && frames.back().tier == "full" && frames.back().inlined == is_inlined;
  });
}

TEST(Sampler, SeesThroughInlinedFrames) {
  Samples samples = expect_shares_of_loops("full", {});
  EXPECT_GT(count_in_step(samples, true), count_in_step(samples, false));
  uint64_t at_instructions = 0;
  for (const report::SampledInstruction& each : samples.instructions) at_instructions += each.count;
  EXPECT_EQ(at_instructions, count_of(samples, "quick", "") + count_of(samples, "full", ""));
}

TEST(Sampler, SeesMethodsThatHaveNoFrame) {
  Samples samples = expect_shares_of_loops("full", {"--inline=off"});
  EXPECT_GT(count_in_step(samples, false), 0U);
  EXPECT_EQ(count_in_step(samples, true), 0U);
}

TEST(Sampler, SeesTheQuickTier) { expect_shares_of_loops("quick", {"--jit-tier=quick"}); }

TEST(Sampler, SeesTheInterpreter) { expect_shares_of_loops("interpreter", {"-Xint"}); }

// Each part runs for a fixed amount of its thread's processor time.
constexpr const char* kKinds = R"(
  import java.lang.management.*;
  import java.util.zip.*;
  public class Main {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final byte[] DATA = new byte[1 << 20];
    static void spend(Runnable work) {
      long end = THREADS.getCurrentThreadCpuTime() + 120_000_000;
      while (THREADS.getCurrentThreadCpuTime() < end) work.run();
    }
    static void deflate() {
      Deflater deflater = new Deflater();
      deflater.setInput(DATA);
      deflater.finish();
      deflater.deflate(new byte[1 << 10]);
      deflater.end();
    }
    static double sum;
    static void powers() { for (int i = 0; i < 20_000; i++) sum += Math.pow(i, 1.5); }
    static void down(int depth) { if (depth > 0) down(depth - 1); else spend(Main::powers); }
    public static void main(String[] arguments) throws Exception {
      for (int i = 0; i < 10; i++) powers();
      deflate();
      spend(System::gc);
      spend(Main::powers);
      down(6000);
      Thread worker = new Thread(() -> spend(Main::deflate), "a worker with a long name");
      worker.start();
      worker.join();
    }
  })";

// At the lower rate the kernel's ticks do all the work.
TEST(Sampler, TellsKindsOfWorkApart) {
  for (const char* flag : {"--sample", "--sample=100"}) {
    SCOPED_TRACE(flag);
    Observed run = observe_main(kKinds, {flag, "--jit-sync"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Samples& samples = run.report.samples;
    EXPECT_GT(count_of(samples, "collector", "java.lang.Runtime.gc;[collector];"), 0U);
    EXPECT_GT(count_of(samples, "native", "java.util.zip.Deflater.deflateBytesBytes;"), 0U);
    EXPECT_GT(count_of(samples, "", "[truncated];Main.down;Main.down;"), 0U);
    EXPECT_GT(count_where(samples,
                          [](const SampledStack& stack, const Frames& frames) {
                            return stack.activity == "full" && !frames.back().symbol.empty() &&
                                   path_of(frames).starts_with("Main.main;Main.spend;") &&
                                   path_of(frames).find("Main.powers;") != std::string::npos;
                          }),
              0U)
        << "a kernel that compiled code calls";
    auto in_thread = [&](const std::string& name) {
      return count_where(samples, [&](const SampledStack& stack, const Frames&) { return stack.thread == name; });
    };
    EXPECT_GT(in_thread("a worker with a long name"), 0U);
    EXPECT_GT(in_thread("main"), 0U);
  }
}

// Threads that come and go, code that is left and freed, classes that are unloaded, overflows, sleeps and a child.
constexpr const char* kTurmoil = R"(
  import java.lang.invoke.*;
  import java.util.*;
  import java.util.function.*;
  public class Main {
    public static class Plugin implements IntUnaryOperator {
      public int applyAsInt(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += i % 7; return sum; }
    }
    static int overflow(int n) { return overflow(n + 1) + 1; }
    static int thrower(Object o, int n) { return n == 0 ? ((String) o).length() : thrower(o, n - 1) + 1; }
    static long work(byte[] plugin) throws Throwable {
      Class<?> hidden = MethodHandles.lookup().defineHiddenClass(plugin, true).lookupClass();
      IntUnaryOperator operator = (IntUnaryOperator) hidden.getConstructor().newInstance();
      long sum = 0;
      Map<Integer, String> map = new TreeMap<>();
      for (int i = 0; i < 300; i++) {
        synchronized (Main.class) { map.put(operator.applyAsInt(i), "n" + i); }
        try { sum += thrower(i % 3 == 0 ? null : i % 3 == 1 ? "s" : map, 5); } catch (RuntimeException e) { sum += 2; }
      }
      try { overflow(0); } catch (StackOverflowError e) { sum++; }
      long before = System.nanoTime();
      Thread.sleep(2);
      return System.nanoTime() - before < 2_000_000 ? -1 : sum + map.hashCode();
    }
    public static void main(String[] arguments) throws Exception {
      byte[] plugin = Main.class.getResourceAsStream("Main$Plugin.class").readAllBytes();
      long[] sums = new long[3];
      for (int round = 0; round < Integer.getInteger("rounds"); round++) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < sums.length; i++) {
          int own = i;
          threads.add(new Thread(null, () -> {
            try { for (int k = 0; k < 3; k++) sums[own] += work(plugin); } catch (Throwable e) { e.printStackTrace(); }
          }, "worker", 1 << 18));
        }
        threads.forEach(Thread::start);
        System.gc();
        for (Thread thread : threads) thread.join();
      }
      System.out.println(Arrays.toString(sums) + new ProcessBuilder("sh", "-c", "exit 3").start().waitFor());
    }
  })";

TEST(Sampler, ChangesNoResultUnderStress) {
  std::string rounds = kDebugBuild ? "-Drounds=2" : "-Drounds=8";
  Outcome expected = run_main_on_java(kTurmoil, {rounds});
  for (const Words& stress :
       {Words{"--deopt-stress", "--jit-threshold=100"}, Words{"--gc-stress=500", "--jit-threshold=400"}}) {
    Observed run = observe_main(kTurmoil, stress + Words{"--sample=10000", rounds});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.out, expected.out);
    const Samples& samples = run.report.samples;
    EXPECT_GT(count_of(samples, "", "Main.work;"), 0U);
    EXPECT_GT(count_of(samples, "compiler", "[compiler];"), 0U);
    EXPECT_LE(count_of(samples, "", "[unknown];") * 10, total_of(samples));
  }
}

TEST(Sampler, ChangesNoDecision) {
  auto decisions = [](const Words& flags) {
    std::vector<std::string> all;
    for (const report::Decision& event :
         observe_main(kLoops, flags + Words{"--jit-sync", "--report-code=Main.spin", "-Drounds=100"}).report.events) {
      if (event.klass == "Main")
        all.push_back(event.kind + " " + event.method + " " + event.choice + " " + event.reason);
    }
    return all;
  };
  std::vector<std::string> plain = decisions({});
  EXPECT_THAT(plain, testing::Contains(HasSubstr("compiled spin full")));
  EXPECT_EQ(decisions({"--sample=10000"}), plain);
}

TEST(Sampler, KeepsTheDecisionsAboutTheCallsThatItHasSeen) {
  report::Report report = observe_main(kLoops, {"--sample=10000", "--jit-sync", "-Drounds=10000"}).report;
  std::vector<std::string> inlined;
  for (const report::Decision& event : report.events) {
    if (event.kind != "inlined") continue;
    inlined.push_back(event.reason);
    EXPECT_TRUE(std::ranges::any_of(report.samples.frames, [&](const SampledFrame& frame) {
      return frame.compilation == event.compilation && frame.method == event.method && frame.bci == event.bci;
    })) << event.reason;
  }
  EXPECT_THAT(inlined, testing::Contains("Main.step"));
}

TEST(Sampler, CountsRepeatedDeoptimizations) {
  Words flags{"--jit-sync", "--deopt-stress"};
  auto failures = [](const report::Report& report) {
    std::pair<uint64_t, uint64_t> records_and_times;
    for (const report::Decision& event : report.events) {
      if (event.kind != "deoptimized" || event.klass != "Main") continue;
      ++records_and_times.first;
      records_and_times.second += event.times;
    }
    return records_and_times;
  };
  constexpr const char* kSource = R"(
    public class Main {
      static int at(int[] array, int i) { return array[i & 7]; }
      public static void main(String[] arguments) { for (int i = 0; i < 100_000; i++) at(new int[8 + i % 2], i); }
    })";
  auto [plain_records, plain_times] = failures(observe_main(kSource, flags).report);
  auto [records, times] = failures(observe_main(kSource, flags + Words{"--sample"}).report);
  EXPECT_EQ(plain_records, plain_times);
  EXPECT_LT(records, plain_records);
  EXPECT_GT(times, records);
}

TEST(Sampler, ReportsHoweverTheProgramEnds) {
  constexpr const char* kSource = R"(
    import java.lang.management.*;
    public class Main {
      public static void main(String[] arguments) throws Exception {
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < 100_000_000) {}
        String end = System.getProperty("end");
        if (end.equals("exit")) System.exit(3);
        if (end.equals("halt")) Runtime.getRuntime().halt(4);
        if (end.equals("throw")) throw new Error();
        new ProcessBuilder("sh", "-c", "kill -" + end + " " + ProcessHandle.current().pid()).start();
        for (;;) {}
      }
    })";
  for (auto [end, status] : {std::pair{"exit", 3}, {"halt", 4}, {"throw", 1}, {"TERM", 143}}) {
    Observed run = observe_main(kSource, {"--sample", std::string("-Dend=") + end});
    EXPECT_EQ(run.status, status) << end;
    EXPECT_GT(total_of(run.report.samples), 0U) << end;
  }
}

TEST(Sampler, RefusesBadFlags) {
  EXPECT_THAT(run_demi({"--sample", "Main"}).err, HasSubstr("--sample needs --report=FILE"));
  EXPECT_THAT(run_demi({"--sample=0", "Main"}).err, HasSubstr("10000"));
  EXPECT_THAT(run_demi({"--samples", "Main"}).err, HasSubstr("--sample=HZ"));
}

TEST(StackCounts, StayWithinTheirRoomAndKeepTheShares) {
  constexpr size_t kRoom = 1 << 18;
  report::StackCounts stacks(kRoom);
  std::mt19937 random(1);
  std::map<char32_t, uint64_t> expected;
  // Nearly every stack is new. The first three quarters have one root, and the rest another.
  for (int i = 0; i < 40'000; ++i) {
    std::u32string frames{static_cast<char32_t>(random() % 10), static_cast<char32_t>(random()),
                          i < 30'000 ? U'a' : U'b'};
    ++expected[frames[0]];
    stacks.add({0, frames, 0}, 1);
  }
  size_t bytes = 0;
  std::map<char32_t, uint64_t> innermost;
  std::map<char32_t, double> outermost;
  for (const auto& [stack, count] : stacks.counts()) {
    bytes += stack.bytes();
    innermost[stack.frames.front()] += count;
    outermost[stack.frames.back()] += static_cast<double>(count);
  }
  EXPECT_LE(bytes, kRoom);
  EXPECT_EQ(innermost, expected);
  EXPECT_NEAR(outermost['a'] / 40'000, 0.75, 0.04);
}

}  // namespace
}  // namespace demi::test
