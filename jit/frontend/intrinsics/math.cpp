// Arithmetic that the processor has an instruction for.
#include <bit>

#include "jit/frontend/intrinsics.h"
#include "jit/ir/target.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

template <Op op>
Node* operation(const IntrinsicCall& call) {
  if (!has_instruction(op)) return nullptr;
  Node& node = call.builder.make(op, call.result_type());
  node.inputs = call.builder.graph().keep(call.arguments);
  return &call.builder.add(node);
}

template <Rounding mode>
Node* round(const IntrinsicCall& call) {
  return has_instruction(Op::kRound) ? &call.builder.add(Op::kRound, Type::kDouble, {&call[0]}, mode) : nullptr;
}

Node* absolute(const IntrinsicCall& call) {
  if (call[0].is_floating()) return operation<Op::kAbs>(call);
  return &call.builder.add(Op::kMax, call[0].type, {&call[0], &call.builder.add(Op::kNeg, call[0].type, {&call[0]})});
}

// The floor, plus one if the rest is a half or more. Adding the half first could round up what is just under it.
Node* round_half_up(const IntrinsicCall& call) {
  if (!has_instruction(Op::kRound)) return nullptr;
  Builder& b = call.builder;
  Node& value = call[0].type == Type::kDouble ? call[0] : b.add(Op::kConvert, Type::kDouble, {&call[0]});
  Node* floor = round<Rounding::kDown>({call.ops, b, call.callee, std::array{&value}});
  Node& rest = b.add(Op::kSub, Type::kDouble, {&value, floor});
  // The rest is NaN for an infinite value.
  Node* carry = &b.truth({{Condition::kGreaterOrEqual}, &rest, &b.constant(Type::kDouble, 0.5)});
  if (call.result_type() == Type::kLong) carry = &b.add(Op::kConvert, Type::kLong, {carry});
  return &b.add(Op::kAdd, call.result_type(), {&b.add(Op::kConvert, call.result_type(), {floor}), carry});
}

// A square or a square root, as the kernel does it.
Node* power(const IntrinsicCall& call) {
  Builder& b = call.builder;
  if (call[1].is_constant(std::bit_cast<int64_t>(2.0))) return &b.add(Op::kMul, Type::kDouble, {&call[0], &call[0]});
  if (!call[1].is_constant(std::bit_cast<int64_t>(0.5))) return nullptr;
  call.ops.guard({{Condition::kGreater}, &call[0], &b.constant(Type::kDouble, 0.0)}, Reason::kIntrinsic);
  return &b.add(Op::kSqrt, Type::kDouble, {&call[0]});
}

template <Op op, Op overflows>
Node* exactly(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Comparison fits{{Condition::kEqual}, &b.add(overflows, Type::kInt, {&call[0], &call[1]}), &b.constant(0)};
  if (call.ops.frame.has_failed(Reason::kIntrinsic)) return call.or_call(fits, [&] { return operation<op>(call); });
  call.ops.guard(fits, Reason::kIntrinsic);
  return operation<op>(call);
}

// Of a short or a char.
template <Op shift>
Node* reverse_two_bytes(const IntrinsicCall& call) {
  return &call.builder.add(shift, Type::kInt, {operation<Op::kReverseBytes>(call), &call.builder.constant(16)});
}

constexpr Intrinsic kIntrinsics[] = {
    {jdk::math, "pow", "", power},
    {jdk::math, "addExact", "", exactly<Op::kAdd, Op::kAddOverflows>, true},
    {jdk::math, "subtractExact", "", exactly<Op::kSub, Op::kSubOverflows>, true},
    {jdk::math, "multiplyExact", "(II", exactly<Op::kMul, Op::kMulOverflows>, true},
    {jdk::math, "multiplyExact", "(JJ", exactly<Op::kMul, Op::kMulOverflows>, true},
    {jdk::math, "min", "(I", operation<Op::kMin>},
    {jdk::math, "min", "(J", operation<Op::kMin>},
    {jdk::math, "max", "(I", operation<Op::kMax>},
    {jdk::math, "max", "(J", operation<Op::kMax>},
    {jdk::math, "min", "(F", operation<Op::kFloatMin>},
    {jdk::math, "min", "(D", operation<Op::kFloatMin>},
    {jdk::math, "max", "(F", operation<Op::kFloatMax>},
    {jdk::math, "max", "(D", operation<Op::kFloatMax>},
    {jdk::math, "fma", "", operation<Op::kMulAdd>},
    {jdk::math, "round", "", round_half_up},
    {jdk::math, "abs", "", absolute},
    {jdk::math, "multiplyHigh", "", operation<Op::kMulHigh>},
    {jdk::math, "sqrt", "", operation<Op::kSqrt>},
    {jdk::strict_math, "sqrt", "", operation<Op::kSqrt>},
    {jdk::math, "rint", "", round<Rounding::kNearest>},
    {jdk::math, "floor", "", round<Rounding::kDown>},
    {jdk::math, "ceil", "", round<Rounding::kUp>},
    {jdk::boxed_int, "bitCount", "", operation<Op::kBitCount>},
    {jdk::boxed_int, "numberOfLeadingZeros", "", operation<Op::kLeadingZeros>},
    {jdk::boxed_int, "numberOfTrailingZeros", "", operation<Op::kTrailingZeros>},
    {jdk::boxed_int, "reverseBytes", "", operation<Op::kReverseBytes>},
    {jdk::boxed_long, "bitCount", "", operation<Op::kBitCount>},
    {jdk::boxed_long, "numberOfLeadingZeros", "", operation<Op::kLeadingZeros>},
    {jdk::boxed_long, "numberOfTrailingZeros", "", operation<Op::kTrailingZeros>},
    {jdk::boxed_long, "reverseBytes", "", operation<Op::kReverseBytes>},
    {jdk::boxed_short, "reverseBytes", "", reverse_two_bytes<Op::kShr>},
    {jdk::boxed_char, "reverseBytes", "", reverse_two_bytes<Op::kUshr>},
    {jdk::boxed_float, "floatToRawIntBits", "", operation<Op::kBitcast>},
    {jdk::boxed_float, "intBitsToFloat", "", operation<Op::kBitcast>},
    {jdk::boxed_double, "doubleToRawLongBits", "", operation<Op::kBitcast>},
    {jdk::boxed_double, "longBitsToDouble", "", operation<Op::kBitcast>},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
