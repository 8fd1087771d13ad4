// The values that a counted loop's counter takes, and those of the expressions that rise or fall with it. They are
// worked out in front of the loop, in 64 bits, where nothing wraps round.
#pragma once

#include <optional>

#include "jit/passes/loops.h"

namespace demi::jit {

// Longs. They are crossed if the loop does not run.
struct Interval {
  Node* low;
  Node* high;
};

// A test gives one answer while the counter is below a long, and the other from there on.
struct Turn {
  Node* point;
  bool holds_below;
};

// It adds nodes and predicates to the preheader for as long as it lives.
class CounterRange {
 public:
  CounterRange(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted), simplifier_(graph), preheader_(simplifier_, loop) {}

  // Makes sure that neither the counter nor the tested sum ever wraps round. The rest is for after this has succeeded.
  bool bound();
  // Below the test.
  const Interval& counter() const { return counter_; }
  // Whether the value is made of counters and invariants in a way that interval_of() knows.
  bool is_monotone(Node& value) const { return is_monotone(value, kExpressionDepth, true); }
  // The extremes that the value would have if ints did not wrap round. If both fit an int, then it does not.
  std::optional<Interval> interval_of(Node& value, const Interval& counter);
  std::optional<Turn> turn_of(const Node& test);
  // Makes sure of the comparison, with a predicate if that is needed and the loop runs long enough to repay it.
  bool require(Comparison comparison, Reason reason);
  // Makes sure that left <= right.
  bool require_order(Node& left, Node& right, Reason reason = Reason::kRange);

  Simplifier& simplifier() { return simplifier_; }
  Node& number(int64_t value) { return graph_.constant(Type::kLong, value); }
  Node& add(Op op, Node& left, Node& right) { return simplifier_.add(op, Type::kLong, {&left, &right}); }
  Node& add(Node& left, int64_t right) { return add(Op::kAdd, left, number(right)); }
  Node& widen(Node& value) { return simplifier_.add(Op::kConvert, Type::kLong, {&value}); }

 private:
  // Enough for row * width + column + 1, and too little for the extremes to overflow a long.
  static constexpr int kExpressionDepth = 4;
  static constexpr int kLargestFactor = 1 << 24;

  bool is_monotone(Node& value, int depth, bool may_scale) const;
  std::optional<Interval> interval_of(const Induction& other);

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Simplifier simplifier_;
  Preheader preheader_;
  Interval counter_{};
};

}  // namespace demi::jit
