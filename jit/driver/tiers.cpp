#include "jit/driver/tiers.h"

#include <algorithm>

#include "jit/frontend/intrinsics.h"
#include "runtime/base/events.h"
#include "runtime/base/tunables.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

uint32_t later(uint64_t count, uint64_t by) { return std::min<uint64_t>(count + by, UINT32_MAX); }

// Counts that never pass half their range can always be given a limit above them.
MethodProfile& profile_with_room(Method& method) {
  MethodProfile& profile = MethodProfile::of(method);
  for (uint32_t* count : {&profile.invocations, &profile.back_edges}) *count = std::min<uint32_t>(*count, INT32_MAX);
  return profile;
}

}  // namespace

uint32_t Tiers::quick_threshold() const { return std::max(options_.threshold / tunables::quick_divisor, 1U); }
uint32_t Tiers::first_threshold() const {
  return options_.only_tier == Tier::kFull ? options_.threshold : quick_threshold();
}

Tier Tiers::tier_for(const MethodProfile& profile) const {
  return options_.only_tier.value_or(profile.heat() >= options_.threshold ? Tier::kFull : Tier::kQuick);
}

bool Tiers::has_code(const Method& method, int loop_bci, Tier tier) {
  const Code* code = code_for(method, loop_bci);
  return code != nullptr && code->serves_as(tier);
}

void Tiers::ask_for(Thread& thread, Method& method, int loop_bci, Tier tier) {
  if (has_code(method, loop_bci, tier)) return;
  const MethodProfile& profile = MethodProfile::of(method);
  std::string reason;
  if (is_wanted(EventKind::kCompiled))
    reason = std::to_string(profile.invocations) + " calls and " + std::to_string(profile.back_edges) + " back edges";
  submit(thread, {&method, tier, loop_bci, std::move(reason)});
}

// The loop is in `owner`, which is `root` or is inlined into it. A method that is called again and again needs no code
// for the middle of its loops, until an activation outlasts the compile of the whole.
void Tiers::ask_for_loop(Thread& thread, Method& root, Method& owner, int loop_bci) {
  MethodProfile& profile = MethodProfile::of(root);
  Tier tier = tier_for(profile);
  bool is_called_often = profile.invocations > tunables::rare_calls &&
                         profile.back_edges / profile.invocations < options_.threshold * tunables::back_edges_per_call;
  if (!is_called_often || has_code(root, kMethodEntry, tier)) ask_for(thread, owner, loop_bci, tier);
  if (is_called_often) {
    ask_for(thread, root, kMethodEntry, tier);
  } else {
    profile.invocation_limit = 0;
  }
}

void Tiers::after_calls(Thread& thread, Method& method) {
  MethodProfile& profile = profile_with_room(method);
  Tier tier = tier_for(profile);
  bool is_last_tier = tier == Tier::kFull || options_.only_tier;
  // Even then it asks again now and then, in case the compile could not be installed.
  profile.invocation_limit =
      later(profile.invocations, is_last_tier
                                     ? tunables::retry_thresholds * uint64_t{options_.threshold} + profile.invocations
                                     : options_.threshold - profile.heat());
  ask_for(thread, method, kMethodEntry, tier);
}

Code* Tiers::after_interpreted_loops(Thread& thread, Method& method, int bci) {
  MethodProfile& profile = profile_with_room(method);
  uint64_t first = uint64_t{first_threshold()} * tunables::back_edges_per_call;
  if (profile.back_edges >= first) ask_for_loop(thread, method, method, bci);
  // Where there is code the limit stays, so that the next frame enters it at once.
  if (Code* code = code_for(method, bci)) return code;
  profile.back_edge_limit =
      profile.back_edges < first ? later(0, first) : later(profile.back_edges, first / tunables::loop_checks + 1);
  return nullptr;
}

bool Tiers::after_quick_loops(Thread& thread, const Code& code, const Scope& loop) {
  MethodProfile& profile = profile_with_room(*code.method);
  profile.back_edge_limit = later(
      profile.back_edges, uint64_t{options_.threshold} * tunables::back_edges_per_call / tunables::loop_checks + 1);
  if (tier_for(profile) == Tier::kQuick) return false;
  ask_for_loop(thread, *code.method, *loop.method, loop.bci);
  if (!has_code(*loop.method, loop.bci, Tier::kFull)) return false;
  MethodProfile::of(*loop.method).back_edge_limit = 0;
  return true;
}

// The interpreter first gets to see what has changed.
void Tiers::after_invalidation(Method& method) const { MethodProfile::of(method).postpone_limits(quick_threshold()); }

uint32_t Tiers::allowance_of(const Code& code, Guess guess) {
  const MethodProfile& profile = MethodProfile::of(*code.method);
  uint64_t first = code.tier == Tier::kQuick ? tunables::quick_failures : tunables::full_failures;
  // Where activations are long, so is what the interpreter is left with.
  if (profile.back_edges / tunables::long_loop_edges > profile.invocations) first = 1;
  auto doubled = [](uint64_t count, size_t times) {
    return count << std::min<size_t>(times, tunables::most_doublings);
  };
  uint64_t allowance = std::min(doubled(first, code.history.size() / tunables::compiles_per_doubling),
                                first + code.plain_size / tunables::code_bytes_per_failure);
  // An instruction that cannot be linked fails whatever is compiled, and must not keep the compiler busy.
  return later(0, doubled(allowance, std::ranges::count(code.history, guess)));
}

std::optional<Request> Tiers::after_failed_guess(Code& code, Guess guess, Reason reason) {
  if (code.is_retired || ++code.failed_guesses < allowance_of(code, guess)) return std::nullopt;
  code.failed_guesses = 0;
  MethodProfile& profile = MethodProfile::of(*code.method);
  if (code.outdated_by.exchange(guess) == Guess::kNone && code.tier == Tier::kFull && !options_.only_tier) {
    uint64_t kept = options_.threshold / tunables::kept_heat_divisor;
    if (uint64_t heat = profile.heat(); heat > kept)
      profile.fade(static_cast<double>(kept) / static_cast<double>(heat));
    profile.invocation_limit = profile.back_edge_limit = 0;
  }
  // Full code counts no calls, so nothing else would ask. A loop has most often just ended, and may never be entered
  // again.
  if (code.loop_bci != kMethodEntry) return std::nullopt;
  return Request{code.method, tier_for(profile), kMethodEntry, std::string(info(reason).explanation)};
}

std::optional<Request> Tiers::after_native_call(Method& method) {
  // Asking is slow, and those that matter come again and again.
  static thread_local uint32_t calls = 0;
  if (++calls % tunables::wrapper_sampling != 0 || method.compiled != nullptr || !is_leaf_builtin(method))
    return std::nullopt;
  return Request{&method, Tier::kFull, kMethodEntry, "compiled code calls it"};
}

}  // namespace demi::jit
