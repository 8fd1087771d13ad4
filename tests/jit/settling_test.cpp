// The invariant of jit/driver/tiers.h, on seeded programs of loop nests, call shapes and phase changes. Only the
// interpreter and quick code count, so a method that stayed below the full tier would go on getting hotter.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "jit/jit.h"
#include "runtime/base/concat.h"
#include "runtime/base/events.h"
#include "runtime/base/tunables.h"
#include "tests/support/vm.h"
#include "vm/profile/profile.h"

namespace demi::jit::test {
namespace {

constexpr int kPrograms = 60;
constexpr int kIterations = 400000;
constexpr uint32_t kThreshold = 400;

// Each method calls the next from within its loops. The last does something else in each phase.
class Generator {
 public:
  explicit Generator(int seed) : seed_(seed), random_(seed) {}

  std::string program() {
    int methods = 1 + pick(4);
    std::string text;
    for (int index = 0; index < methods; ++index) text += method(index);
    text += "static int m" + std::to_string(methods) + "(int x) { return " + last_step() + "; }\n";
    std::string rounds = std::to_string(kIterations / work_);
    return "class P" + std::to_string(seed_) + " { static int phase;\n" + text + "static void run() { int s = 0;\n" +
           "for (int i = 0; i < " + rounds + "; i++) { phase = 4 * i / " + rounds + "; s += m0(i) ^ i; } } }\n";
  }

 private:
  int pick(size_t count) { return static_cast<int>(random_() % count); }

  // The first programs are one loop of each short length, in a method that the quick tier inlines.
  int length() {
    constexpr std::array kLengths{1, 2, 3, 4, 5, 6, 7, 9, 10, 15, 16, 99, 1000, 9999, 50000};
    bool is_plain = seed_ < std::ssize(kLengths);
    int length = !is_plain ? kLengths.at(pick(kLengths.size())) : work_ == 1 ? kLengths.at(seed_) : 1;
    if (length > kIterations / 4 / work_) length = 1;
    work_ *= length;
    return length;
  }

  std::string method(int index) {
    std::string name = "m" + std::to_string(index);
    std::string next = "m" + std::to_string(index + 1);
    std::string body = "s += " + next + "(s);";
    std::string fields;
    switch (seed_ < 15 ? 0 : pick(5)) {
      case 1:
        fields = "static Step[] " + name + "s = {x -> " + next + "(x), x -> " + next + "(x + 1), x -> " + next +
                 "(-x), x -> " + next + "(~x)};\n";
        body = "s += " + name + "s[phase].of(s);";
        break;
      case 2: body = "s += phase < 2 ? " + next + "(s) : " + next + "(x) * 3;"; break;
      case 3: body = "try { " + body + " if (phase == 3) throw Step.STOP; } catch (Error e) { s++; }"; break;
      case 4: body = "s += x < 0 ? " + name + "(~x) : " + next + "(s);"; break;
      default: break;
    }
    for (int depth = seed_ < 15 ? 1 : pick(3); depth > 0; --depth) {
      std::string counter = "i" + std::to_string(depth);
      body = concat({"for (int ", counter, " = 0; ", counter, " < ", std::to_string(length()), "; ", counter, "++) { ",
                     body, " }"});
    }
    return fields + "static int " + name + "(int x) { int s = x; " + body + " return s & 0xffff; }\n";
  }

  std::string last_step() {
    constexpr std::array kSteps{"x + 1", "phase == 0 ? x : phase == 1 ? x * 3 : Integer.bitCount(x)",
                                "switch (phase) { case 0 -> 1; case 1 -> x; case 2 -> x >> 1; default -> 7; }",
                                "Step.VALUES[phase] instanceof String text ? text.length() : x"};
    return kSteps.at(seed_ < 15 ? 0 : pick(kSteps.size()));
  }

  int seed_;
  std::mt19937 random_;
  // Calls of the last method in one round.
  int work_ = 1;
};

using Place = std::pair<const Method*, int>;
// By compilation.
std::map<std::pair<uint32_t, Place>, int> exits;
std::map<Place, int> compiles;

TEST(Settling, CodeThatKeepsRunningReachesTheFullTierAndStopsLeavingIt) {
  Options options;
  options.threshold = kThreshold;
  options.synchronous = true;
  start_jit(options);
  subscribe(EventKind::kDeoptimized, [](const Event& event) {
    ++exits[{event.compilation, {event.method, event.bci}}];
  });
  subscribe(EventKind::kCompiled, [](const Event& event) { ++compiles[{event.method, event.bci}]; });

  std::string source =
      R"(interface Step { Error STOP = new Error(); Object[] VALUES = {"a", 1, "bc", 2.0}; int of(int x); })";
  for (int seed = 0; seed < kPrograms; ++seed) source += Generator(seed).program();
  Thread& thread = demi::test::booted_vm();
  Loader& loader = demi::test::folder_loader(demi::test::compile_java(source));
  for (int seed = 0; seed < kPrograms; ++seed) {
    SCOPED_TRACE(Generator(seed).program());
    Class* klass = load_class(thread, loader, "P" + std::to_string(seed));
    ASSERT_TRUE(klass != nullptr && initialize_class(thread, *klass));
    exits.clear();
    compiles.clear();
    call_java(thread, *klass->declared_method("run", "()V"));
    ASSERT_FALSE(thread.has_exception());
    EXPECT_FALSE(compiles.empty());
    for (Method& method : klass->methods) {
      const MethodProfile& profile = MethodProfile::of(method);
      EXPECT_LE(profile.invocations + profile.back_edges / tunables::back_edges_per_call, 4 * kThreshold)
          << method.name;
    }
    for (auto [exit, count] : exits) EXPECT_LE(count, 100) << exit.second.first->name << " at " << exit.second.second;
    // Each phase may fail a few guesses, and each of those leads through both tiers.
    for (auto [place, count] : compiles) EXPECT_LE(count, 30) << place.first->name << " at " << place.second;
  }
}

}  // namespace
}  // namespace demi::jit::test
