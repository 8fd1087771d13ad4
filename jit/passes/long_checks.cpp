#include "jit/passes/long_checks.h"

#include <bit>
#include <cstdlib>
#include <vector>

namespace demi::jit {
namespace {

// With fewer than 2^32 iterations, a value then moves by much less than half of what a long holds.
constexpr int64_t kLargestStride = 1 << 24;

class LongCheck {
 public:
  LongCheck(CounterRange& range, const Loop& loop, const CountedLoop& counted)
      : range_(range), loop_(loop), counted_(counted) {}

  // What lies between two values that are below a bound, which is not negative, is below it too.
  bool predicate_bound(Node& value, Node& bound) {
    std::optional<int64_t> stride = long_stride_of(loop_, value, widened_);
    if (!stride || *stride < -kLargestStride || *stride > kLargestStride) return false;
    auto is_below = [&](Node& extreme) {
      return range_.require({{Condition::kBelow}, &if_it_runs(extreme, 0), &if_it_runs(bound, 1)}, Reason::kRange);
    };
    Node& first = first_long(range_.simplifier(), loop_, value);
    // The bound may be any long, so this is not for require_order(), whose sums must not wrap round.
    Comparison is_natural{{Condition::kGreaterOrEqual}, &if_it_runs(bound, 1), &range_.number(0)};
    return ints_never_wrap() && range_.require(is_natural, Reason::kRange) && is_below(first) &&
           is_below(last_of(first, *stride));
  }

  // An int that wraps round keeps its low bits.
  bool predicate_alignment(Node& value, Node& mask) {
    auto bits = static_cast<uint64_t>(mask.bits());
    std::optional<int64_t> stride = long_stride_of(loop_, value, widened_);
    if (!stride || bits > INT32_MAX || !std::has_single_bit(bits + 1) || (*stride & mask.bits()) != 0) return false;
    Node& low_bits = range_.add(Op::kAnd, first_long(range_.simplifier(), loop_, value), mask);
    return range_.require({{Condition::kEqual}, &if_it_runs(low_bits, 0), &range_.number(0)}, Reason::kRange);
  }

 private:
  Node& if_it_runs(Node& value, int64_t otherwise) {
    auto [low, high] = range_.counter();
    return range_.simplifier().select({{Condition::kLessOrEqual}, low, high}, value, range_.number(otherwise));
  }

  Node& last_of(Node& first, int64_t stride) {
    auto [low, high] = range_.counter();
    Node& steps =
        range_.add(Op::kDiv, range_.add(Op::kSub, *high, *low), range_.number(std::abs(counted_.counter.step->bits())));
    return range_.add(Op::kAdd, first, range_.add(Op::kMul, steps, range_.number(stride)));
  }

  bool ints_never_wrap() {
    for (Node* value : widened_) {
      if (value == counted_.counter.phi) continue;
      LinearSum sum(value);
      int64_t stride = *stride_of(loop_, sum);
      if (std::abs(stride) > kLargestStride) return false;
      Node& last = if_it_runs(last_of(range_.widen(first_value(range_.simplifier(), loop_, sum)), stride), 0);
      if (!range_.require_order(range_.number(INT32_MIN), last) ||
          !range_.require_order(last, range_.number(INT32_MAX)))
        return false;
    }
    return true;
  }

  CounterRange& range_;
  const Loop& loop_;
  const CountedLoop& counted_;
  std::vector<Node*> widened_;
};

}  // namespace

bool predicate_long_check(CounterRange& range, const Loop& loop, const CountedLoop& counted, const Node& guard) {
  auto [test, value, bound] = Comparison::of(guard);
  if (!counted.counter.step->is_constant() || !guard.block->dominates(loop.latch()) || !loop.defines(*value) ||
      loop.defines(*bound))
    return false;
  LongCheck check(range, loop, counted);
  if (test.condition == Condition::kBelow) return check.predicate_bound(*value, *bound);
  return test.condition == Condition::kEqual && bound->is_constant(0) && value->is(Op::kAnd) &&
         value->input(1).is_constant() && check.predicate_alignment(value->input(0), value->input(1));
}

}  // namespace demi::jit
