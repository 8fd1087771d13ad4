#include "jit/driver/tiers.h"

#include <algorithm>

#include "jit/execution/code_cache.h"
#include "jit/frontend/intrinsics.h"
#include "jit/tunables.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

using namespace tunables;

const Options* chosen_options = nullptr;

uint32_t quick_threshold() { return std::max(options().threshold / kQuickDivisor, 1U); }
uint32_t first_threshold() { return options().only_tier == Tier::kFull ? options().threshold : quick_threshold(); }

uint32_t later(uint64_t count, uint64_t by) { return std::min<uint64_t>(count + by, UINT32_MAX); }

uint64_t heat_of(const MethodProfile& profile) {
  return uint64_t{profile.invocations} + profile.back_edges / kBackEdgesPerCall;
}

Tier tier_for(const MethodProfile& profile) {
  return options().only_tier.value_or(heat_of(profile) >= options().threshold ? Tier::kFull : Tier::kQuick);
}

bool has_code(const Method& method, int loop_bci, Tier tier) {
  const Code* code = find_code(method, loop_bci);
  return code != nullptr && code->tier >= tier;
}

void ask_for(Thread& thread, Method& method, int loop_bci, Tier tier) {
  if (has_code(method, loop_bci, tier)) return;
  const MethodProfile& profile = MethodProfile::of(method);
  std::string reason;
  if (is_wanted(EventKind::kCompiled))
    reason = std::to_string(profile.invocations) + " calls and " + std::to_string(profile.back_edges) + " back edges";
  submit(thread, {&method, tier, loop_bci, std::move(reason)});
}

// Counts that never pass half their range can always be given a limit above them.
MethodProfile& profile_with_room(Method& method) {
  MethodProfile& profile = MethodProfile::of(method);
  for (uint32_t* count : {&profile.invocations, &profile.back_edges}) *count = std::min<uint32_t>(*count, INT32_MAX);
  return profile;
}

// A method that is called again and again needs no code for the middle of its loops, until an activation outlasts the
// compile of the whole.
void speed_up_loop(Thread& thread, Method& root, Tier tier, Method& owner, int loop_bci) {
  MethodProfile& profile = MethodProfile::of(root);
  bool is_called_often =
      profile.invocations > 2 && profile.back_edges / profile.invocations < options().threshold * kBackEdgesPerCall;
  if (!is_called_often || has_code(root, kMethodEntry, tier)) ask_for(thread, owner, loop_bci, tier);
  if (is_called_often) {
    ask_for(thread, root, kMethodEntry, tier);
  } else {
    profile.invocation_limit = 0;
  }
}

}  // namespace

void initialize_tiers(const Options& options) {
  chosen_options = new Options(options);
  MethodProfile::first_limit = first_threshold();
}

const Options& options() { return *chosen_options; }

void after_calls(Thread& thread, Method& method) {
  MethodProfile& profile = profile_with_room(method);
  Tier tier = tier_for(profile);
  bool is_last_tier = tier == Tier::kFull || options().only_tier;
  // Even then it asks again now and then, in case the compile could not be installed.
  profile.invocation_limit =
      later(profile.invocations, is_last_tier ? 4 * uint64_t{options().threshold} + profile.invocations
                                              : options().threshold - heat_of(profile));
  ask_for(thread, method, kMethodEntry, tier);
}

Code* after_interpreted_loops(Thread& thread, const InterpretedFrame& frame) {
  Method& method = *frame.method;
  auto bci = static_cast<int>(frame.bci);
  MethodProfile& profile = profile_with_room(method);
  if (Code* code = find_code(method, bci)) {
    if (!code->needs_successor.exchange(false)) return code;
    submit(thread, {&method, code->tier, bci, "its guesses have failed"});
    return find_code(method, bci);
  }
  uint64_t step = uint64_t{first_threshold()} * kBackEdgesPerCall;
  if (profile.back_edges < step) {
    profile.back_edge_limit = later(0, step);
    return nullptr;
  }
  profile.back_edge_limit = later(profile.back_edges, step / 4 + 1);
  speed_up_loop(thread, method, tier_for(profile), method, bci);
  return find_code(method, bci);
}

bool after_quick_loops(Thread& thread, const Code& code, const Scope& loop) {
  MethodProfile& profile = profile_with_room(*code.method);
  uint64_t step = uint64_t{options().threshold} * kBackEdgesPerCall / 4 + 1;
  profile.back_edge_limit = options().only_tier ? UINT32_MAX : later(profile.back_edges, step);
  if (tier_for(profile) == Tier::kQuick) return false;
  speed_up_loop(thread, *code.method, Tier::kFull, *loop.method, loop.bci);
  if (!has_code(*loop.method, loop.bci, Tier::kFull)) return false;
  MethodProfile::of(*loop.method).back_edge_limit = 0;
  return true;
}

// The interpreter first gets to see what has changed.
void after_invalidation(Method& method) {
  MethodProfile& profile = profile_with_room(method);
  profile.invocation_limit = later(profile.invocations, quick_threshold());
  profile.back_edge_limit = later(profile.back_edges, quick_threshold());
}

std::optional<Request> after_failed_guess(Code& code, Reason reason) {
  const MethodProfile& profile = MethodProfile::of(*code.method);
  uint32_t allowance = code.tier == Tier::kQuick ? kQuickFailures : kFullFailures;
  // Where activations are long, so is what the interpreter is left with.
  if (profile.back_edges / kLongLoop > profile.invocations) allowance = 1;
  allowance <<= std::min(code.generation / 2, 20U);
  if (code.is_retired || ++code.failed_guesses % allowance != 0) return std::nullopt;
  if (code.loop_bci == kMethodEntry)
    return Request{code.method, code.tier, kMethodEntry, std::string(info(reason).explanation)};
  // Most often the loop has just ended, and will never be entered so again.
  code.needs_successor = true;
  return std::nullopt;
}

bool wants_wrapper(const Method& method) {
  // Asking is slow, and those that matter come again and again.
  static thread_local uint32_t calls = 0;
  return ++calls % 61 == 0 && method.compiled == nullptr && is_leaf_builtin(method);
}

}  // namespace demi::jit
