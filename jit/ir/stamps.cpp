// What is certain of values, and the comparisons that this decides.
#include <algorithm>

#include "jit/ir/long_ranges.h"
#include "jit/ir/simplifier.h"

namespace demi::jit {
namespace {

const Class& innermost_element(const Class& klass) {
  return klass.component == nullptr ? klass : innermost_element(*klass.component);
}

// Arithmetic that may have wrapped round says nothing.
Stamp span_of(std::initializer_list<int64_t> corners) {
  auto [low, high] = std::minmax(corners);
  if (low < INT32_MIN || high > INT32_MAX) return {};
  return Stamp::range(static_cast<int32_t>(low), static_cast<int32_t>(high));
}

Stamp shifted_range(Op op, const Stamp& value, const Stamp& distance) {
  if (distance.low != distance.high) return op != Op::kShl && value.low >= 0 ? Stamp::range(0, value.high) : Stamp{};
  int by = distance.low & 31;
  if (op == Op::kShl) return span_of({int64_t{value.low} << by, int64_t{value.high} << by});
  if (op == Op::kShr || value.low >= 0) return Stamp::range(value.low >> by, value.high >> by);
  return span_of({0, UINT32_MAX >> by});
}

std::optional<bool> decide_instance(const Stamp& object, const Class& wanted, bool if_null) {
  bool wants_any_object = wanted.super == nullptr && !wanted.is_primitive();
  if (object.klass == nullptr && !wants_any_object) return std::nullopt;
  bool passes = object.klass == nullptr || object.klass->is_subtype_of(wanted);
  if (!passes && !object.is_exact) {
    bool may_overlap = wanted.is_subtype_of(*object.klass) || innermost_element(wanted).is_interface() ||
                       innermost_element(*object.klass).is_interface();
    if (may_overlap) return std::nullopt;
  }
  return object.is_non_null || passes == if_null ? std::optional(passes) : std::nullopt;
}

bool are_different_objects(const Simplifier& simplifier, const Node& left, const Node& right) {
  if (right.is_constant(0)) return simplifier.stamp(left).is_non_null;
  auto is_distinct = [](const Node& node) { return node.is_constant() || is_allocation(node); };
  return is_distinct(left) && is_distinct(right);
}

std::optional<bool> decide_order(Condition condition, LongRange left, LongRange right) {
  if (condition == Condition::kEqual && (left.high < right.low || left.low > right.high)) return false;
  if (condition == Condition::kEqual && (left.low != left.high || right.low != right.high)) return std::nullopt;
  // Unsigned order agrees with signed order within a range that keeps to one sign.
  auto crosses_zero = [](LongRange range) { return range.low < 0 && range.high >= 0; };
  if (condition >= Condition::kBelow && (crosses_zero(left) || crosses_zero(right))) return std::nullopt;
  bool one_end = holds(condition, left.low, right.high);
  return one_end == holds(condition, left.high, right.low) ? std::optional(one_end) : std::nullopt;
}

// The test's condition is the first of its pair.
std::optional<bool> decide_positive(const Simplifier& simplifier, Test test, const Node& left, const Node& right) {
  if (test.is_instance_test()) {
    if (left.is_constant(0)) return test.if_special;
    if (!right.is_constant()) return std::nullopt;
    return decide_instance(simplifier.stamp(left), right.as_class(), test.if_special);
  }
  if (left.is_floating()) return std::nullopt;
  if (&left == &right) return test.condition == Condition::kEqual;
  if (left.type == Type::kRef)
    return are_different_objects(simplifier, left, right) ? std::optional(false) : std::nullopt;
  if (left.is_constant() && right.is_constant()) return holds(test.condition, left.bits(), right.bits());
  if (tells_overflow(left.op) && !may_overflow(simplifier, left))
    return decide_order(test.condition, {0, 0}, long_range_of(simplifier, right));
  return decide_order(test.condition, long_range_of(simplifier, left), long_range_of(simplifier, right));
}

// The int that a long was widened from, or null. Widening keeps both the signed and the unsigned order.
Node* as_int(Simplifier& simplifier, Node& value) {
  if (value.is(Op::kConvert) && value.input(0).type == Type::kInt) return value.inputs[0];
  return value.is_constant() && value.bits() == value.as_int() ? &simplifier.graph().constant(value.as_int()) : nullptr;
}

}  // namespace

bool holds(Condition condition, int64_t left, int64_t right) {
  switch (condition) {
    case Condition::kEqual: return left == right;
    case Condition::kLess: return left < right;
    case Condition::kGreater: return left > right;
    case Condition::kBelow: return static_cast<uint64_t>(left) < static_cast<uint64_t>(right);
    case Condition::kAbove: return static_cast<uint64_t>(left) > static_cast<uint64_t>(right);
    default: return !holds(Test{condition}.negated().condition, left, right);
  }
}

void simplify_comparison(Simplifier& simplifier, Comparison& comparison) {
  auto& [test, left, right] = comparison;
  if (test.is_instance_test()) return;
  if (left->is_constant() && (!right->is_constant() || left->is_constant(0)))
    comparison = {test.mirrored(), right, left};
  if (left->type == Type::kLong) {
    Node* first = as_int(simplifier, *left);
    Node* second = first != nullptr ? as_int(simplifier, *right) : nullptr;
    if (second != nullptr) comparison = {test, first, second};
  }
  if (left->type != Type::kInt || !right->is_constant()) return;
  auto passes = [&](int64_t value) { return holds(comparison.test.condition, value, comparison.right->bits()); };
  if (left->is(Op::kCompare) && right->is_constant(0) && test.condition < Condition::kBelow) {
    comparison = {{test.condition, passes(static_cast<int>(left->as<Unordered>()))}, left->inputs[0], left->inputs[1]};
    simplify_comparison(simplifier, comparison);
  } else if (left->is(Op::kSelect) && left->input(2).is_constant() && left->input(3).is_constant()) {
    bool if_true = passes(left->input(2).bits());
    if (if_true == passes(left->input(3).bits())) return;
    comparison = if_true ? Comparison::of(*left) : Comparison::of(*left).negated();
  }
}

std::optional<bool> decide_by_stamps(const Simplifier& simplifier, const Comparison& comparison) {
  bool is_negated = static_cast<int>(comparison.test.condition) % 2 == 1;
  Test test = is_negated ? comparison.test.negated() : comparison.test;
  std::optional<bool> answer = decide_positive(simplifier, test, *comparison.left, *comparison.right);
  return answer ? std::optional(*answer != is_negated) : std::nullopt;
}

Stamp range_of(const Node& node, const Stamp& left, const Stamp& right) {
  int64_t low = left.low;
  int64_t high = left.high;
  switch (node.op) {
    case Op::kAdd: return span_of({low + right.low, high + right.high});
    case Op::kSub: return span_of({low - right.high, high - right.low});
    case Op::kMul: return span_of({low * right.low, low * right.high, high * right.low, high * right.high});
    case Op::kNeg: return span_of({-low, -high});
    case Op::kDiv: return low >= 0 && right.low >= 0 ? span_of({0, high}) : Stamp{};
    case Op::kRem: {
      int64_t most = std::max({-int64_t{right.low}, int64_t{right.high}, int64_t{1}}) - 1;
      return span_of({low >= 0 ? 0 : -most, most});
    }
    case Op::kAnd:
      if (low < 0 && right.low < 0) return {};
      return Stamp::range(0, std::min(low < 0 ? INT32_MAX : left.high, right.low < 0 ? INT32_MAX : right.high));
    case Op::kOr:
    case Op::kXor:
      if (low < 0 || right.low < 0) return {};
      return span_of({0, (int64_t{1} << std::bit_width<uint32_t>(left.high | right.high)) - 1});
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr: return shifted_range(node.op, left, right);
    case Op::kMin: return Stamp::range(std::min(left.low, right.low), std::min(left.high, right.high));
    case Op::kMax: return Stamp::range(std::max(left.low, right.low), std::max(left.high, right.high));
    case Op::kBitCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros: return Stamp::range(0, 32 * slot_count(node.input(0).type));
    case Op::kCompare: return Stamp::range(-1, 1);
    case Op::kSelect: return either(left, right);
    case Op::kArrayLength: return Stamp::range(0, INT32_MAX);
    case Op::kLoad: return declared_stamp(node.access().type);
    case Op::kNarrow: return declared_stamp(node.as<StoredType>().type);
    default: return {};
  }
}

Stamp either(const Stamp& first, const Stamp& second) {
  Stamp stamp = Stamp::range(std::min(first.low, second.low), std::max(first.high, second.high));
  stamp.is_non_null = first.is_non_null && second.is_non_null;
  if (first.klass == nullptr || second.klass == nullptr) return stamp;
  stamp.is_exact = first.is_exact && second.is_exact && first.klass == second.klass;
  stamp.klass = first.klass->is_subtype_of(*second.klass) ? second.klass : first.klass;
  while (stamp.klass != nullptr && !second.klass->is_subtype_of(*stamp.klass)) stamp.klass = stamp.klass->super;
  return stamp;
}

Stamp both(const Stamp& first, const Stamp& second) {
  bool second_says_more =
      second.klass != nullptr && !first.is_exact &&
      (first.klass == nullptr || second.is_exact || second.klass->is_subtype_of(*first.klass) ||
       (first.klass->is_interface() && !second.klass->is_interface() && second.klass->super != nullptr));
  Stamp stamp = second_says_more ? second : first;
  stamp.is_non_null = first.is_non_null || second.is_non_null;
  stamp.low = std::max(first.low, second.low);
  stamp.high = std::min(first.high, second.high);
  // Only code that cannot run contradicts itself.
  return stamp.low <= stamp.high ? stamp : first;
}

Stamp declared_stamp(Class* klass) {
  // The verifier lets any reference pass for an interface.
  if (klass == nullptr || innermost_element(*klass).is_interface()) return {};
  const Class& element = innermost_element(*klass);
  return {klass, element.is_primitive() || element.is_final()};
}

Stamp declared_stamp(Type type) {
  switch (type) {
    // Unsafe can put any byte in a boolean.
    case Type::kBoolean: return Stamp::range(0, UINT8_MAX);
    case Type::kByte: return Stamp::range(INT8_MIN, INT8_MAX);
    case Type::kChar: return Stamp::range(0, UINT16_MAX);
    case Type::kShort: return Stamp::range(INT16_MIN, INT16_MAX);
    default: return {};
  }
}

}  // namespace demi::jit
