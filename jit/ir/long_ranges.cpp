#include "jit/ir/long_ranges.h"

#include <algorithm>
#include <initializer_list>

#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

__extension__ using Wide = __int128;

// Arithmetic that may have wrapped round says nothing.
LongRange span_of(std::initializer_list<Wide> corners) {
  auto [low, high] = std::minmax(corners);
  if (low < INT64_MIN || high > INT64_MAX) return {};
  return {static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

LongRange combined(Op op, LongRange left, LongRange right) {
  Wide low = left.low;
  Wide high = left.high;
  if (op == Op::kAdd) return span_of({low + right.low, high + right.high});
  if (op == Op::kSub) return span_of({low - right.high, high - right.low});
  return span_of({low * right.low, low * right.high, high * right.low, high * right.high});
}

LongRange shifted_range(Op op, LongRange value, LongRange distance) {
  if (distance.low != distance.high) return op != Op::kShl && value.low >= 0 ? LongRange{0, value.high} : LongRange{};
  int by = static_cast<int>(distance.low & 63);
  if (op == Op::kShl) return span_of({Wide{value.low} << by, Wide{value.high} << by});
  if (op == Op::kShr || value.low >= 0) return {value.low >> by, value.high >> by};
  return span_of({0, UINT64_MAX >> by});
}

LongRange search(const Simplifier& simplifier, const Node& value, int depth) {
  if (value.type == Type::kInt) {
    Stamp known = simplifier.stamp(value);
    return {known.low, known.high};
  }
  if (value.type != Type::kLong) return {};
  if (value.is_constant()) return {value.bits(), value.bits()};
  if (depth == 0 || !value.is_numberable() || value.inputs.empty() || value.inputs.size() > 2) return {};
  LongRange left = search(simplifier, value.input(0), depth - 1);
  LongRange right = value.inputs.size() == 2 ? search(simplifier, value.input(1), depth - 1) : left;
  Wide low = left.low;
  Wide high = left.high;
  switch (value.op) {
    case Op::kConvert: return left;
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul: return combined(value.op, left, right);
    case Op::kNeg: return span_of({-low, -high});
    case Op::kAnd:
      if (low < 0 && right.low < 0) return {};
      return {0, std::min(low < 0 ? INT64_MAX : left.high, right.low < 0 ? INT64_MAX : right.high)};
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr: return shifted_range(value.op, left, right);
    case Op::kMin: return {std::min(left.low, right.low), std::min(left.high, right.high)};
    case Op::kMax: return {std::max(left.low, right.low), std::max(left.high, right.high)};
    default: return {};
  }
}

}  // namespace

LongRange long_range_of(const Simplifier& simplifier, const Node& value) {
  return search(simplifier, value, tunables::long_range_depth);
}

bool may_overflow(const Simplifier& simplifier, const Node& node) {
  Op op = node.is(Op::kAddOverflows) ? Op::kAdd : node.is(Op::kSubOverflows) ? Op::kSub : Op::kMul;
  LongRange result = combined(op, long_range_of(simplifier, node.input(0)), long_range_of(simplifier, node.input(1)));
  // The whole range stands for one that does not fit.
  return node.input(0).type == Type::kInt ? !result.is_within(INT32_MIN, INT32_MAX) : result.low == INT64_MIN;
}

}  // namespace demi::jit
