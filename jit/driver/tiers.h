// What gets compiled, when, and in which tier.
//
// Calls and back edges heat a method, as long as the interpreter or quick code runs it; a loop that quick code has
// inlined heats the method that it is inlined into. Heat earns a tier. There is one rule: whenever a count reaches its
// limit, at a method's entry or at a loop, that place is to have code of the earned tier, the frame moves to better
// code if the place has some, and the count gets a limit that is a bounded step away. Two things follow, apart from the
// time that a request waits for the compiler:
//
//   - Code that keeps running is in the full tier after a bounded amount of work. A frame that leaves quick code at a
//     loop is interpreted, callers and all, so each of them comes to the rule in turn and none stays behind.
//   - The exits at one place are bounded. Code is *outdated* once its guesses have failed more often than it is
//     allowed, and its successor does not make the same guess. The allowance never passes what compiling it again would
//     cost.
//
// Outdated full code has shown that its profile is not the whole truth. That fades, so the method goes through the
// quick tier again, and its next full code knows how often the new paths run.
#pragma once

#include <optional>

#include "jit/execution/exits.h"

namespace demi::jit {

// It only decides: a subclass says what code there is, and compiles.
class Tiers : public Policy {
 public:
  explicit Tiers(const Options& options) : options_(options) {}

  // Calls before a method is first looked at.
  uint32_t first_threshold() const;

  void after_calls(Thread& thread, Method& method) override;
  // Returns code to enter at that offset, or null.
  Code* after_interpreted_loops(Thread& thread, Method& method, int bci);
  bool after_quick_loops(Thread& thread, const Code& code, const Scope& loop) override;
  std::optional<Request> after_failed_guess(Code& code, Guess guess, Reason reason) override;
  std::optional<Request> after_native_call(Method& method) override;
  void after_invalidation(Method& method) const;

 protected:
  ~Tiers() = default;
  // Null if there is none.
  virtual Code* code_for(const Method& method, int loop_bci) = 0;

 private:
  uint32_t quick_threshold() const;
  Tier tier_for(const MethodProfile& profile) const;
  bool has_code(const Method& method, int loop_bci, Tier tier);
  void ask_for(Thread& thread, Method& method, int loop_bci, Tier tier);
  void ask_for_loop(Thread& thread, Method& root, Method& owner, int loop_bci);
  static uint32_t allowance_of(const Code& code, Guess guess);

  const Options& options_;
};

}  // namespace demi::jit
