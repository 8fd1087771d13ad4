// Constant folding and algebraic identities.
#include <algorithm>
#include <bit>

#include "jit/ir/long_ranges.h"
#include "jit/ir/simplifier.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

int width_of(Type type) { return 32 * slot_count(type); }

// Unsigned, so that it wraps as Java's does. Graph::constant() then truncates an int.
std::optional<uint64_t> evaluate(const Node& node, int width, int64_t left, int64_t right) {
  auto a = static_cast<uint64_t>(left);
  auto b = static_cast<uint64_t>(right);
  int distance = static_cast<int>(b) & (width - 1);
  uint64_t unsigned_a = width == 32 ? static_cast<uint32_t>(a) : a;
  switch (node.op) {
    case Op::kAdd: return a + b;
    case Op::kSub: return a - b;
    case Op::kMul: return a * b;
    case Op::kNeg: return -a;
    case Op::kAnd: return a & b;
    case Op::kOr: return a | b;
    case Op::kXor: return a ^ b;
    case Op::kShl: return a << distance;
    case Op::kShr: return left >> distance;
    case Op::kUshr: return unsigned_a >> distance;
    case Op::kMin: return std::min(left, right);
    case Op::kMax: return std::max(left, right);
    case Op::kBitCount: return std::popcount(unsigned_a);
    case Op::kLeadingZeros: return std::countl_zero(unsigned_a) - (64 - width);
    case Op::kTrailingZeros: return std::min(std::countr_zero(a), width);
    case Op::kCompare: return static_cast<int64_t>(left > right) - static_cast<int64_t>(left < right);
    case Op::kBitcast: return a;
    case Op::kConvert:
      if (node.type == Type::kFloat) return std::bit_cast<uint32_t>(static_cast<float>(left));
      return node.type == Type::kDouble ? std::bit_cast<uint64_t>(static_cast<double>(left)) : a;
    case Op::kNarrow:
      if (node.as<StoredType>().type == Type::kByte) return static_cast<int8_t>(a);
      if (node.as<StoredType>().type == Type::kShort) return static_cast<int16_t>(a);
      return a & declared_stamp(node.as<StoredType>().type).high;
    default: return std::nullopt;
  }
}

Node* fold_constants(Graph& graph, const Node& node) {
  const Node& left = node.input(0);
  const Node& right = *node.inputs.back();
  if (!left.is_constant() || !right.is_constant() || left.type == Type::kRef) return nullptr;
  if (left.is_floating() && !node.is(Op::kBitcast)) return nullptr;
  std::optional<uint64_t> bits = evaluate(node, width_of(left.type), left.bits(), right.bits());
  return bits ? &graph.constant(node.type, static_cast<int64_t>(*bits)) : nullptr;
}

Node* fold_multiply(Simplifier& simplifier, Node& value, int64_t factor) {
  Graph& graph = simplifier.graph();
  auto times = [&](uint64_t power) {
    return &simplifier.add(Op::kShl, value.type, {&value, &graph.constant(std::countr_zero(power))});
  };
  auto bits = static_cast<uint64_t>(factor);
  if (factor == 0) return &graph.constant(value.type, 0);
  if (factor == -1) return &simplifier.add(Op::kNeg, value.type, {&value});
  if (factor < 0) return nullptr;
  if (std::has_single_bit(bits)) return times(bits);
  // Two quick instructions beat a multiplication, but 3, 5 and 9 take only one.
  if (factor > 9 && std::has_single_bit(bits - 1))
    return &simplifier.add(Op::kAdd, value.type, {times(bits - 1), &value});
  if (factor > 3 && factor < tunables::largest_shifted_factor && std::has_single_bit(bits + 1)) {
    return &simplifier.add(Op::kSub, value.type, {times(bits + 1), &value});
  }
  return nullptr;
}

bool is_shift(const Node& node, Op op, int64_t distance) { return node.is(op) && node.input(1).is_constant(distance); }

// Of `x - (rounded >> bits << bits)`, which is what a remainder by a power of two becomes.
struct Remainder {
  Node* x = nullptr;
  Node* rounded = nullptr;
  int bits = 0;

  int64_t mask() const { return (int64_t{1} << bits) - 1; }
};

Remainder as_remainder(const Node& node) {
  if (!node.is(Op::kSub) || node.is_floating() || !node.input(1).is(Op::kShl)) return {};
  const Node& distance = node.input(1).input(1);
  const Node& quotient = node.input(1).input(0);
  bool is_plain = distance.is_constant() && distance.bits() > 0 && distance.bits() < width_of(node.type) - 1;
  if (!is_plain || !is_shift(quotient, Op::kShr, distance.bits())) return {};
  return {node.inputs[0], quotient.inputs[0], distance.as_int()};
}

// Whether x % 2^n is zero depends only on the low bits, and whether it is some positive number, on the sign too.
void fold_remainder_test(Simplifier& simplifier, Node& test) {
  bool is_equality = test.test().condition == Condition::kEqual || test.test().condition == Condition::kNotEqual;
  Remainder remainder = as_remainder(test.input(0));
  if (!is_equality || remainder.x == nullptr || !test.input(1).is_constant()) return;
  auto [x, rounded, bits] = remainder;
  int64_t wanted = test.input(1).bits();
  if (wanted < 0 || !rounded->is(Op::kAdd) || rounded->inputs[0] != x) return;
  int width = width_of(x->type);
  const Node& bias = rounded->input(1);
  if (!is_shift(bias, Op::kUshr, width - bits)) return;
  const Node& sign = bias.input(0);
  if (bits == 1 ? &sign != x : !is_shift(sign, Op::kShr, width - 1) || sign.inputs[0] != x) return;
  int64_t mask = remainder.mask() | (wanted == 0 ? 0 : INT64_MIN >> (64 - width));
  test.inputs[0] = &simplifier.add(Op::kAnd, x->type, {x, &simplifier.graph().constant(x->type, mask)});
}

Node* fold_with_constant(Simplifier& simplifier, Node& node, Node& left, Node& right) {
  Graph& graph = simplifier.graph();
  int64_t value = right.bits();
  if (node.has(kCommutes) && left.is(node.op) && !node.is(Op::kMulHigh) && left.input(1).is_constant()) {
    return &simplifier.add(node.op, node.type,
                           {left.inputs[0], &simplifier.add(node.op, node.type, {left.inputs[1], &right})});
  }
  switch (node.op) {
    case Op::kSub: return &simplifier.add(Op::kAdd, node.type, {&left, &simplifier.add(Op::kNeg, node.type, {&right})});
    case Op::kAdd:
    case Op::kOr:
    case Op::kXor: return value == 0 ? &left : nullptr;
    case Op::kMul: return fold_multiply(simplifier, left, value);
    case Op::kAnd: {
      bool is_mask = value > 0 && std::has_single_bit(static_cast<uint64_t>(value) + 1);
      if (value == -1 || (is_mask && long_range_of(simplifier, left).is_within(0, value))) return &left;
      return value == 0 ? &graph.constant(node.type, 0) : nullptr;
    }
    case Op::kUshr:
      if (is_shift(left, Op::kShr, width_of(node.type) - 1) && is_shift(node, Op::kUshr, width_of(node.type) - 1))
        return &simplifier.add(Op::kUshr, node.type, {left.inputs[0], &right});
      [[fallthrough]];
    case Op::kShr:
      if (LongRange range = long_range_of(simplifier, node); node.type == Type::kLong && range.low == range.high)
        return &graph.constant(node.type, range.low);
      [[fallthrough]];
    case Op::kShl:
    case Op::kRotateLeft: return (value & (width_of(node.type) - 1)) == 0 ? &left : nullptr;
    default: return nullptr;
  }
}

// x << n | x >>> (width - n)
Node* fold_rotation(Simplifier& simplifier, Node& up, Node& down) {
  if (!up.is(Op::kShl) || !down.is(Op::kUshr) || up.inputs[0] != down.inputs[0]) return nullptr;
  Node& left_by = up.input(1);
  Node& right_by = down.input(1);
  auto negates = [](const Node& first, const Node& second) { return first.is(Op::kNeg) && first.inputs[0] == &second; };
  bool sums_to_width =
      left_by.is_constant() && right_by.is_constant() && (left_by.bits() + right_by.bits()) % width_of(up.type) == 0;
  if (!sums_to_width && !negates(left_by, right_by) && !negates(right_by, left_by)) return nullptr;
  return &simplifier.add(Op::kRotateLeft, up.type, {up.inputs[0], &left_by});
}

Node* fold_binary(Simplifier& simplifier, Node& node) {
  Node& left = node.input(0);
  Node& right = node.input(1);
  if (right.is_constant()) {
    if (Node* simpler = fold_with_constant(simplifier, node, left, right)) return simpler;
  }
  switch (node.op) {
    case Op::kAdd:
      if (right.is(Op::kSub) && right.inputs[1] == &left) return right.inputs[0];
      return left.is(Op::kSub) && left.inputs[1] == &right ? left.inputs[0] : nullptr;
    case Op::kSub:
      if (left.is(Op::kAdd) && left.inputs[0] == &right) return left.inputs[1];
      if (left.is(Op::kAdd) && left.inputs[1] == &right) return left.inputs[0];
      if (Remainder remainder = as_remainder(node); remainder.rounded == &left)
        return &simplifier.add(Op::kAnd, node.type, {&left, &simplifier.graph().constant(node.type, remainder.mask())});
      if (left.is_constant(0)) return &simplifier.add(Op::kNeg, node.type, {&right});
      [[fallthrough]];
    case Op::kXor: return &left == &right ? &simplifier.graph().constant(node.type, 0) : nullptr;
    case Op::kOr:
      if (Node* rotation = fold_rotation(simplifier, left, right)) return rotation;
      return fold_rotation(simplifier, right, left);
    case Op::kMulHigh: {
      auto is_int = [&](const Node& value) { return long_range_of(simplifier, value).is_within(INT32_MIN, INT32_MAX); };
      if (!is_int(left) || !is_int(right)) return nullptr;
      return &simplifier.add(Op::kShr, node.type,
                             {&simplifier.add(Op::kMul, node.type, {&left, &right}), &simplifier.graph().constant(63)});
    }
    case Op::kMin:
    case Op::kMax: {
      Comparison order{{Condition::kLessOrEqual}, &left, &right};
      std::optional<bool> is_less = simplifier.decide(order);
      if (!is_less) return nullptr;
      return *is_less == node.is(Op::kMin) ? &left : &right;
    }
    default: return nullptr;
  }
}

Node* fold_unary(Simplifier& simplifier, Node& node) {
  Node& value = node.input(0);
  if (node.is(Op::kNarrow)) {
    Stamp range = simplifier.stamp(value);
    Stamp fits = declared_stamp(node.as<StoredType>().type);
    return range.low >= fits.low && range.high <= fits.high ? &value : nullptr;
  }
  bool is_round_trip = value.is(node.op) && value.inputs.size() == 1 && value.input(0).type == node.type;
  bool is_lossless = node.is(Op::kBitcast) || node.is(Op::kNeg) ||
                     (node.is(Op::kConvert) && value.type == Type::kLong && node.type == Type::kInt);
  if (is_round_trip && node.is(Op::kConvert) && node.type == Type::kLong && value.type == Type::kInt)
    is_lossless = long_range_of(simplifier, value.input(0)).is_within(INT32_MIN, INT32_MAX);
  return is_round_trip && is_lossless ? value.inputs[0] : nullptr;
}

}  // namespace

int32_t evaluate(Op op, int32_t left, int32_t right) {
  return static_cast<int32_t>(evaluate(Node{op, Type::kInt}, width_of(Type::kInt), left, right).value_or(0));
}

Node* fold_arithmetic(Simplifier& simplifier, Node& node) {
  if (node.is(Op::kStore)) {
    Node& value = node.stored();
    if (value.is(Op::kNarrow) && size_shift(node.access().type) <= size_shift(value.as<StoredType>().type)) {
      node.inputs.back() = value.inputs[0];
    }
  }
  if (node.has(kTests)) fold_remainder_test(simplifier, node);
  if (!node.is_numberable() || node.inputs.empty() || node.inputs.size() > 2) return nullptr;
  if (node.is(Op::kDiv) || node.is(Op::kRem)) return fold_division(simplifier, node);
  if (Node* constant = fold_constants(simplifier.graph(), node)) return constant;
  if (node.inputs.size() == 1) return fold_unary(simplifier, node);
  if (node.has(kCommutes) && node.input(0).is_constant()) std::swap(node.inputs[0], node.inputs[1]);
  return node.is_floating() ? nullptr : fold_binary(simplifier, node);
}

}  // namespace demi::jit
