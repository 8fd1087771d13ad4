// What gets compiled, when, and in which tier.
//
// A method is interpreted, then compiled quickly with its profile still growing, then compiled in full. Calls and back
// edges both make it hot. Code for the middle of a loop is made only for an activation that would not otherwise end
// soon. Code whose guesses fail stays in use, since its exits are right, until its successor is ready.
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
  std::optional<Request> after_failed_guess(Code& code, Reason reason) override;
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
  void speed_up_loop(Thread& thread, Method& root, Tier tier, Method& owner, int loop_bci);

  const Options& options_;
};

}  // namespace demi::jit
