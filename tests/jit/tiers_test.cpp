// The tiering policy on its own: given counts, what it asks to have compiled. And the threads that serve it.
#include "jit/driver/tiers.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "runtime/base/tunables.h"
#include "tests/support/vm.h"
#include "vm/profile/profile.h"

namespace demi::jit::test {
namespace {

// A request is met at once, by an empty record.
class RecordingTiers final : public Tiers {
 public:
  using Tiers::Tiers;

  void submit(Thread& /*thread*/, const Request& request) override {
    asked += std::string(name_of(request.tier)) + (request.loop_bci == kMethodEntry ? ";" : " loop;");
    Code& made = code[request.loop_bci];
    made.method = request.method;
    made.tier = request.tier;
    made.loop_bci = request.loop_bci;
    made.outdated_by = Guess::kNone;
  }
  Code* code_for(const Method& /*method*/, int loop_bci) override {
    return code.contains(loop_bci) ? &code[loop_bci] : nullptr;
  }

  std::string asked;
  std::map<int, Code> code;
};

class Tiering : public testing::Test {
 protected:
  static constexpr int kLoop = 2;

  // As the interpreter and quick code count.
  void call(uint32_t times) {
    for (; times > 0; --times) {
      if (++profile_.invocations >= profile_.invocation_limit) tiers_.after_calls(thread_, method_);
    }
  }
  Code* go_round(uint32_t times) {
    for (; times > 0; --times) {
      if (++profile_.back_edges < profile_.back_edge_limit) continue;
      if (Code* code = tiers_.after_interpreted_loops(thread_, method_, kLoop)) return code;
    }
    return nullptr;
  }
  void start() { profile_.invocation_limit = profile_.back_edge_limit = tiers_.first_threshold(); }
  uint32_t failures_until_request(Code& code) {
    uint32_t failures = 1;
    while (failures < 1000 && !tiers_.after_failed_guess(code, guess_, Reason::kClass)) ++failures;
    return failures;
  }

  Thread& thread_ = demi::test::booted_vm();
  Method& method_ = *demi::test::load_java("class Main { static void work() {} }").declared_method("work", "()V");
  MethodProfile& profile_ = MethodProfile::of(method_);
  const Guess guess_{1};
  Options options_;
  const uint32_t quick_ = options_.threshold / tunables::quick_divisor;
  RecordingTiers tiers_{options_};
};

TEST_F(Tiering, CallsLeadThroughBothTiersOnce) {
  start();
  call(quick_ - 1);
  EXPECT_EQ(tiers_.asked, "");
  call(options_.threshold - quick_);
  EXPECT_EQ(tiers_.asked, "quick;");
  call(1);
  EXPECT_EQ(tiers_.asked, "quick;full;");
  call(20 * options_.threshold);
  EXPECT_EQ(tiers_.asked, "quick;full;");
}

TEST_F(Tiering, OneTierAloneIsAskedForAgainIfItsCodeIsLost) {
  options_.only_tier = Tier::kFull;
  start();
  call(options_.threshold);
  EXPECT_EQ(tiers_.asked, "full;");
  tiers_.code.clear();
  tiers_.after_invalidation(method_);
  call(quick_);
  EXPECT_EQ(tiers_.asked, "full;full;");
}

TEST_F(Tiering, ALoneActivationGetsCodeForItsLoop) {
  start();
  call(1);
  EXPECT_EQ(go_round(quick_ * tunables::back_edges_per_call - 1), nullptr);
  EXPECT_NE(go_round(1), nullptr);
  EXPECT_EQ(tiers_.asked, "quick loop;");
}

TEST_F(Tiering, AMethodThatIsCalledOftenIsCompiledWholeFirst) {
  start();
  call(quick_ / 2);
  EXPECT_EQ(go_round(quick_ * tunables::back_edges_per_call), nullptr);
  EXPECT_EQ(tiers_.asked, "quick;");
}

TEST_F(Tiering, TheInterpreterAsksForBetterCodeThanALoopHas) {
  start();
  call(1);
  go_round(quick_ * tunables::back_edges_per_call);
  profile_.back_edges = options_.threshold * tunables::back_edges_per_call;
  EXPECT_EQ(go_round(1)->tier, Tier::kFull);
}

TEST_F(Tiering, EachGenerationIsAllowedMoreFailedGuessesUpToTheCostOfACompile) {
  start();
  call(options_.threshold);
  Code& code = tiers_.code[kMethodEntry];
  code.plain_size = 100 * tunables::code_bytes_per_failure;
  EXPECT_EQ(failures_until_request(code), tunables::full_failures);
  Guess other{2};
  code.history.assign(size_t{3} * tunables::compiles_per_doubling, other);
  EXPECT_EQ(failures_until_request(code), 8 * tunables::full_failures);
  code.history.assign(1000, other);
  EXPECT_EQ(failures_until_request(code), 100 + tunables::full_failures);
}

TEST_F(Tiering, AFailureThatNoCompileCuresAsksEverMoreRarely) {
  start();
  call(options_.threshold);
  Code& code = tiers_.code[kMethodEntry];
  code.history.assign(2, guess_);
  EXPECT_EQ(failures_until_request(code), 4 * tunables::full_failures);
}

TEST_F(Tiering, OutdatedFullCodeIsProfiledAgain) {
  start();
  call(3 * options_.threshold);
  Code& code = tiers_.code[kMethodEntry];
  failures_until_request(code);
  EXPECT_FALSE(code.serves_as(Tier::kQuick));
  call(options_.threshold - options_.threshold / tunables::kept_heat_divisor - 2);
  EXPECT_EQ(tiers_.asked, "quick;full;quick;");
  call(2);
  EXPECT_EQ(tiers_.asked, "quick;full;quick;full;");
}

TEST_F(Tiering, ALoopIsCompiledAgainOnlyWhenItIsNextEntered) {
  start();
  call(1);
  Code& code = *go_round(quick_ * tunables::back_edges_per_call);
  EXPECT_FALSE(tiers_.after_failed_guess(code, guess_, Reason::kUnreached));
  EXPECT_EQ(tiers_.asked, "quick loop;");
  tiers_.after_interpreted_loops(thread_, method_, kLoop);
  EXPECT_EQ(tiers_.asked, "quick loop;quick loop;");
}

// Many methods get hot at once, far sooner than one thread compiles them.
TEST(CompilerThreads, StartOnlyForALongQueueAndUpToTheirCount) {
  const char* source = R"(
import java.nio.file.*;
public class Main {
    public static void main(String[] args) throws Exception {
        int count = 0;
        for (java.io.File task : new java.io.File("/proc/self/task").listFiles()) {
            try {
                if (Files.readString(task.toPath().resolve("comm")).startsWith("demi compiler")) count++;
            } catch (java.io.IOException ended) {
                // One of the boot may end this late.
            }
        }
        System.out.print(count);
    }
})";
  auto threads = [&](const demi::test::Words& flags) { return std::stoi(demi::test::run_main(source, flags).out); };
  EXPECT_LE(threads({"-XX:CICompilerCount=3", "--jit-threshold=400000"}), 1);
  EXPECT_EQ(threads({"-XX:CICompilerCount=1", "--jit-threshold=1"}), 1);
  EXPECT_THAT(threads({"-XX:CICompilerCount=3", "--jit-threshold=1"}), testing::AnyOf(2, 3));
  EXPECT_EQ(threads({"-XX:ActiveProcessorCount=2", "--jit-threshold=1"}), 1);
  EXPECT_EQ(threads({"-XX:ActiveProcessorCount=4", "--jit-threshold=1"}), 2);
}

// The interpreter fills the tables before there is any code, and with one probe some calls must go to the overflow.
TEST(FirstCode, FindsAnEntryInEveryTableThatWasFilledBeforeIt) {
  std::string methods;
  std::string calls;
  for (int each = 0; each < 40; ++each) {
    methods += "default int m" + std::to_string(each) + "() { return 1; } ";
    calls += " + wide.m" + std::to_string(each) + "()";
  }
  std::string source = "public class Main { interface Wide { " + methods + R"( }
  static class Base implements Wide { int own() { return 2; } }
  static int work(Base base, Wide wide) { return base.own() )" +
                       calls + R"(; }
  public static void main(String[] args) {
    int sum = 0;
    for (int i = 0; i < 30000; i++) sum += work(new Base(), new Base());
    System.out.print(sum);
  }
})";
  const demi::test::Words flags{"--jit-sync",          "--jit-threshold=400000", "--dispatch=vtable", "--inline=off",
                                "--devirtualize=none", "--interface-probes=1",   "--log=jit"};
  auto outcome = demi::test::run_main(source, flags);
  EXPECT_EQ(outcome.out, "1260000");
  EXPECT_NE(outcome.err.find("compiled Main.work"), std::string::npos) << outcome.err;
}

}  // namespace
}  // namespace demi::jit::test
