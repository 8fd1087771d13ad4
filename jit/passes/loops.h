// What the loop passes share: adding code in front of a loop, and recognizing a counted one.
#pragma once

#include <optional>

#include "jit/ir/simplifier.h"

namespace demi::jit {

// Adds nodes to the end of a loop's preheader, through a simplifier, for as long as it lives.
class Preheader {
 public:
  Preheader(Simplifier& simplifier, const Loop& loop);
  ~Preheader();
  Preheader(const Preheader&) = delete;
  Preheader& operator=(const Preheader&) = delete;

  // False if a guard with this reason has failed here before.
  bool may_guess(Reason reason) const;
  // Makes sure of the comparison, with a guard unless it is certain. False if that takes a guess that may not be made.
  bool require(Comparison comparison, Reason reason);

 private:
  Simplifier& simplifier_;
  Block& block_;
  Node* jump_;
  Node* checkpoint_ = nullptr;
};

// A phi of a loop's header to which each iteration adds the same int.
struct Induction {
  Node* phi;
  Node* start;
  Node* step;
};
std::optional<Induction> as_induction(const Loop& loop, Node& node);

// A loop that goes on only while `counter.phi + offset` has not reached or passed `limit`.
struct CountedLoop {
  Induction counter;
  int32_t offset;
  // kLess, kLessOrEqual, kGreater, kGreaterOrEqual, or kNotEqual with a step of one.
  Condition condition;
  Node* limit;
  // An If that runs on every iteration.
  Node* test;

  bool counts_up() const {
    if (condition == Condition::kNotEqual) return counter.step->is_constant(1);
    return condition == Condition::kLess || condition == Condition::kLessOrEqual;
  }
  bool is_inclusive() const { return condition == Condition::kLessOrEqual || condition == Condition::kGreaterOrEqual; }
};
std::optional<CountedLoop> as_counted(const Loop& loop);

}  // namespace demi::jit
