#include "jit/passes/counter_range.h"

#include <cstdlib>
#include <tuple>
#include <utility>

#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// A long as an int plus a constant, if it is that.
std::pair<Node*, int64_t> split(Node& value) {
  bool has_addend = value.is(Op::kAdd) && value.input(1).is_constant();
  Node& rest = has_addend ? value.input(0) : value;
  if (!rest.is(Op::kConvert)) return {nullptr, 0};
  return {rest.inputs[0], has_addend ? value.input(1).bits() : 0};
}

}  // namespace

// As ints where that is exact, for the simplifier knows more about those.
bool CounterRange::require_order(Node& left, Node& right, Reason reason) {
  auto [left_int, left_addend] = split(left);
  auto [right_int, right_addend] = split(right);
  auto as_ints = [&](Condition condition, Node& first, Node& second) {
    return require({{condition}, &first, &second}, reason);
  };
  if (left_int != nullptr && right.is_constant()) {
    int64_t most = right.bits() - left_addend;
    return most >= INT32_MAX ||
           (most >= INT32_MIN && as_ints(Condition::kLessOrEqual, *left_int, graph_.constant(Type::kInt, most)));
  }
  if (right_int != nullptr && left.is_constant()) {
    int64_t least = left.bits() - right_addend;
    return least <= INT32_MIN ||
           (least <= INT32_MAX && as_ints(Condition::kGreaterOrEqual, *right_int, graph_.constant(Type::kInt, least)));
  }
  if (left_int != nullptr && right_int != nullptr) {
    if (left_int == right_int) return left_addend <= right_addend;
    if (left_addend == right_addend) return as_ints(Condition::kLessOrEqual, *left_int, *right_int);
    if (left_addend == right_addend + 1) return as_ints(Condition::kLess, *left_int, *right_int);
  }
  return require({{Condition::kLessOrEqual}, &left, &right}, reason);
}

bool CounterRange::require(Comparison comparison, Reason reason) {
  if (std::optional<bool> answer = simplifier_.decide(comparison)) return *answer;
  return trip_count(loop_) >= tunables::predicated_runs && preheader_.require(comparison, reason);
}

bool CounterRange::bound() {
  bool is_up = counted_.counts_up();
  int sign = is_up ? 1 : -1;
  auto require_in_order = [&](Node& earlier, Node& later) {
    return is_up ? require_order(earlier, later) : require_order(later, earlier);
  };
  Node& first = widen(*counted_.counter.start);
  Node& step = widen(*counted_.counter.step);
  Node& limit = widen(*counted_.limit);
  Node& first_tested = add(first, counted_.offset);
  Node& last_tested = add(limit, counted_.is_inclusive() ? 0 : -sign);
  Node* last = &add(last_tested, -int64_t{counted_.offset});
  Node& beyond = add(Op::kAdd, counted_.offset * int64_t{sign} < 0 ? *last : last_tested, step);
  bool is_safe = require_in_order(number(sign), step) && require_order(number(INT32_MIN), first_tested) &&
                 require_order(first_tested, number(INT32_MAX)) &&
                 require_in_order(beyond, number(is_up ? INT32_MAX : INT32_MIN)) &&
                 (counted_.condition != Condition::kNotEqual || require_in_order(first_tested, limit));
  if (!is_safe) return false;
  if (step.is_constant() && step.bits() != sign) {
    // The last step may stop short. The remainder is of a distance that is not negative, or else is not used.
    Node& distance = is_up ? add(Op::kSub, *last, first) : add(Op::kSub, first, *last);
    Node& excess = add(Op::kRem, add(Op::kMax, distance, number(0)), number(step.bits() * sign));
    last = &add(is_up ? Op::kSub : Op::kAdd, *last, excess);
  }
  counter_ = is_up ? Interval{&first, last} : Interval{last, &first};
  return true;
}

bool CounterRange::is_monotone(Node& value, int depth, bool may_scale) const {
  if (!loop_.defines(value) || &value == counted_.counter.phi) return true;
  if (std::optional<Induction> other = as_induction(loop_, value)) {
    const Node& step = *counted_.counter.step;
    return may_scale && other->step->is_constant() && (step.is_constant(1) || step.is_constant(-1));
  }
  if (depth == 0 || value.inputs.size() != 2) return false;
  Node& left = value.input(0);
  Node& right = value.input(1);
  switch (value.op) {
    case Op::kAdd:
    case Op::kSub: return is_monotone(left, depth - 1, may_scale) && is_monotone(right, depth - 1, may_scale);
    case Op::kShl: return may_scale && right.is_constant() && (right.bits() & 31) < 16 && is_monotone(left, 1, false);
    case Op::kShr: return right.is_constant() && &left == counted_.counter.phi;
    case Op::kMul:
      return may_scale && (loop_.defines(left) != loop_.defines(right)) && is_monotone(left, 1, false) &&
             is_monotone(right, 1, false);
    default: return false;
  }
}

std::optional<Interval> CounterRange::interval_of(Node& value, const Interval& counter) {
  if (!loop_.defines(value)) return Interval{&widen(value), &widen(value)};
  if (&value == counted_.counter.phi) return counter;
  if (std::optional<Induction> other = as_induction(loop_, value)) return interval_of(*other);
  bool is_swapped = value.is(Op::kMul) && loop_.defines(value.input(1));
  Node& operand = value.input(is_swapped ? 0 : 1);
  std::optional<Interval> left = interval_of(value.input(is_swapped ? 1 : 0), counter);
  std::optional<Interval> right = interval_of(operand, counter);
  if (!left || !right) return std::nullopt;
  if (value.is(Op::kSub)) std::swap(right->low, right->high);
  if (value.is(Op::kShl) || value.is(Op::kShr)) right->low = right->high = &graph_.constant(operand.as_int() & 31);
  if (value.is(Op::kMul) &&
      !(require_order(number(0), *right->low) && require_order(*right->low, number(kLargestFactor)))) {
    return std::nullopt;
  }
  return Interval{&add(value.op, *left->low, *right->low), &add(value.op, *left->high, *right->high)};
}

std::optional<Interval> CounterRange::interval_of(const Induction& other) {
  if (std::abs(other.step->bits()) > kLargestFactor) return std::nullopt;
  Node& first = widen(*other.start);
  Node& last = add(Op::kAdd, first, add(Op::kMul, add(Op::kSub, *counter_.high, *counter_.low), widen(*other.step)));
  return other.step->bits() > 0 ? Interval{&first, &last} : Interval{&last, &first};
}

std::optional<Turn> CounterRange::turn_of(const Node& test) {
  auto [how, value, bound] = Comparison::of(test);
  if (how.is_instance_test() || value->type != Type::kInt) return std::nullopt;
  if (loop_.defines(*bound)) std::tie(how, value, bound) = std::tuple(how.mirrored(), bound, value);
  bool is_negated = static_cast<int>(how.condition) % 2 == 1;
  Condition condition = (is_negated ? how.negated() : how).condition;
  Node* phi = counted_.counter.phi;
  if (condition == Condition::kEqual && value == phi && bound == counted_.counter.start) {
    condition = counted_.counts_up() ? Condition::kGreater : Condition::kLess;
    is_negated = !is_negated;
  }
  if (loop_.defines(*bound) || (condition != Condition::kLess && condition != Condition::kGreater)) return std::nullopt;

  LinearSum sum(value);
  int32_t slope = 0;
  for (auto [node, factor] : sum.terms()) {
    if (node == phi) slope = static_cast<int32_t>(factor);
    if (node != phi && (loop_.defines(*node) || std::abs(int64_t{static_cast<int32_t>(factor)}) > kLargestFactor))
      return std::nullopt;
  }
  if (slope != 1 && slope != -1) return std::nullopt;
  Node* rest = &number(sum.constant());
  for (auto [node, factor] : sum.terms()) {
    if (node != phi) rest = &add(Op::kAdd, add(Op::kMul, widen(*node), number(static_cast<int32_t>(factor))), *rest);
  }
  auto value_at = [&](Node& counter) -> Node& { return add(slope > 0 ? Op::kAdd : Op::kSub, *rest, counter); };
  if (value != phi && !(require_order(number(INT32_MIN), value_at(*(slope > 0 ? counter_.low : counter_.high))) &&
                        require_order(value_at(*(slope > 0 ? counter_.high : counter_.low)), number(INT32_MAX)))) {
    return std::nullopt;
  }
  // Where the value equals the bound.
  Node& meeting = slope > 0 ? add(Op::kSub, widen(*bound), *rest) : add(Op::kSub, *rest, widen(*bound));
  bool holds_below = (condition == Condition::kLess) == (slope > 0);
  return Turn{&add(meeting, holds_below ? 0 : 1), holds_below != is_negated};
}

}  // namespace demi::jit
