// What the loop passes share: adding code in front of a loop, and recognizing a counted one.
#pragma once

#include <optional>

#include "jit/ir/simplifier.h"
#include "jit/passes/editing.h"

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

// In nodes.
size_t size_of(const Loop& loop);
// How many times the loop goes round for each entry, by the profile.
inline double trip_count(const Loop& loop) { return loop.latch().frequency / loop.preheader().frequency; }

// Whether it is innermost, and none of its calls has a handler, which could not serve two.
bool can_peel(const Loop& loop);
// Puts a copy of the loop's blocks in front of it, to run so often, and returns the copy of the header.
Block& peel_iteration(Duplicator& duplicator, const Loop& loop, double frequency);
// For a header that has just been given its preheader as its second predecessor.
void swap_entries(Block& header);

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
// An innermost one with a small constant step, whose header ends in the test and may safely run twice.
std::optional<CountedLoop> as_divisible(const Loop& loop);
// Adds the limit that the tested value must not have reached if the next `iterations` are all to run.
Node& limit_for_several(Simplifier& preheader, const CountedLoop& counted, int iterations);
// Moves the poll in a loop's latch to a new outer loop, which comes round after so many iterations. The loop is
// divisible and its counter never wraps round. The caller analyzes the graph.
void cut_into_strips(Graph& graph, const Loop& loop, const CountedLoop& counted, int32_t iterations);
// Scales the frequencies of a loop that is left fewer than `iterations` by one in front of it.
void leave_remainder(const Loop& loop, double entries, int iterations);

}  // namespace demi::jit
