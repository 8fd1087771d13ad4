// Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery, 1994).
#include <bit>
#include <cmath>

#include "jit/ir/simplifier.h"

namespace demi::jit {
namespace {

class Divider {
 public:
  Divider(Simplifier& simplifier, Node& dividend)
      : simplifier_(simplifier),
        dividend_(dividend),
        type_(dividend.type),
        width_(32 * slot_count(type_)),
        may_be_negative_(type_ == Type::kLong || simplifier.stamp(dividend).low < 0) {}

  // The divisor is positive.
  Node& quotient(uint64_t divisor) {
    if (divisor == 1) return dividend_;
    int log = static_cast<int>(std::bit_width(divisor - 1));
    if (std::has_single_bit(divisor)) {
      // A shift rounds down, so a negative dividend first gets divisor - 1 added.
      return shift(Op::kShr, apply(Op::kAdd, dividend_, shift(Op::kUshr, sign(), width_ - log)), log);
    }
    __extension__ using Wide = unsigned __int128;
    auto scaled_reciprocal = [&](int bits) { return (Wide{1} << (width_ - 1 + bits)) / divisor + 1; };
    // One bit fewer will do if the error is small. The reciprocal then fits a signed number of the dividend's width.
    if (scaled_reciprocal(log - 1) * divisor - (Wide{1} << (width_ - 2 + log)) <= Wide{1} << (log - 1)) --log;
    Node& reciprocal = constant(Type::kLong, static_cast<uint64_t>(scaled_reciprocal(log)));
    if (type_ == Type::kLong) {
      Node& high = apply(Op::kMulHigh, dividend_, reciprocal);
      return apply(Op::kSub, shift(Op::kShr, reciprocal.bits() < 0 ? apply(Op::kAdd, high, dividend_) : high, log - 1),
                   sign());
    }
    Node& product = apply(Op::kMul, simplifier_.add(Op::kConvert, Type::kLong, {&dividend_}), reciprocal);
    return apply(Op::kSub, simplifier_.add(Op::kConvert, Type::kInt, {&shift(Op::kShr, product, 31 + log)}), sign());
  }

  Node& remainder(uint64_t divisor) {
    if (!may_be_negative_ && std::has_single_bit(divisor))
      return apply(Op::kAnd, dividend_, constant(type_, divisor - 1));
    return apply(Op::kSub, dividend_, apply(Op::kMul, quotient(divisor), constant(type_, divisor)));
  }

 private:
  Node& constant(Type type, uint64_t bits) { return simplifier_.graph().constant(type, static_cast<int64_t>(bits)); }
  Node& apply(Op op, Node& left, Node& right) { return simplifier_.add(op, left.type, {&left, &right}); }
  Node& shift(Op op, Node& value, int distance) { return apply(op, value, constant(Type::kInt, distance)); }
  // 0 or -1.
  Node& sign() { return may_be_negative_ ? shift(Op::kShr, dividend_, width_ - 1) : constant(type_, 0); }

  Simplifier& simplifier_;
  Node& dividend_;
  Type type_;
  int width_;
  bool may_be_negative_;
};

// Only a power of two has an exact reciprocal.
Node* fold_double_division(Simplifier& simplifier, Node& dividend, double divisor) {
  int exponent = 0;
  if (std::frexp(divisor, &exponent) != 0.5 || !std::isnormal(1 / divisor)) return nullptr;
  Node& reciprocal = simplifier.graph().constant(Type::kDouble, std::bit_cast<int64_t>(1 / divisor));
  return &simplifier.add(Op::kMul, Type::kDouble, {&dividend, &reciprocal});
}

}  // namespace

Node* fold_division(Simplifier& simplifier, Node& node) {
  Node& dividend = node.input(0);
  if (!node.input(1).is_constant() || node.type == Type::kFloat) return nullptr;
  int64_t divisor = node.input(1).bits();
  if (node.type == Type::kDouble) return fold_double_division(simplifier, dividend, std::bit_cast<double>(divisor));
  if (divisor == 0 || divisor == (node.type == Type::kInt ? INT32_MIN : INT64_MIN)) return nullptr;
  if (dividend.is_constant() && divisor != -1) {
    return &simplifier.graph().constant(node.type,
                                        node.is(Op::kDiv) ? dividend.bits() / divisor : dividend.bits() % divisor);
  }
  Divider divider(simplifier, dividend);
  if (node.is(Op::kRem)) return &divider.remainder(std::abs(divisor));
  Node& quotient = divider.quotient(std::abs(divisor));
  return divisor > 0 ? &quotient : &simplifier.add(Op::kNeg, node.type, {&quotient});
}

}  // namespace demi::jit
