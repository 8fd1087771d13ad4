// Arithmetic that the processor has an instruction for.
#include "jit/frontend/intrinsics.h"
#include "jit/ir/target.h"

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

Node* floating_max(const IntrinsicCall& call) {
  if (!has_instruction(Op::kFloatMin)) return nullptr;
  auto negated = [&](Node& value) { return &call.builder.add(Op::kNeg, value.type, {&value}); };
  return negated(call.builder.add(Op::kFloatMin, call[0].type, {negated(call[0]), negated(call[1])}));
}

// The floor, plus one if the rest is a half or more. Adding the half first could round up what is just under it.
Node* round_half_up(const IntrinsicCall& call) {
  if (!has_instruction(Op::kRound)) return nullptr;
  Builder& b = call.builder;
  Node& value = call[0].type == Type::kDouble ? call[0] : b.add(Op::kConvert, Type::kDouble, {&call[0]});
  Node* floor = round<Rounding::kDown>({call.ops, b, call.callee, std::array{&value}});
  Node& rest = b.add(Op::kSub, Type::kDouble, {&value, floor});
  // The rest is 1 for a tiny negative value, and NaN for an infinite one, which converts to zero.
  Node& doubled = b.add(Op::kConvert, Type::kInt, {&b.add(Op::kAdd, Type::kDouble, {&rest, &rest})});
  Node* carry = &b.add(Op::kMin, Type::kInt, {&doubled, &b.constant(1)});
  if (call.result_type() == Type::kLong) carry = &b.add(Op::kConvert, Type::kLong, {carry});
  return &b.add(Op::kAdd, call.result_type(), {&b.add(Op::kConvert, call.result_type(), {floor}), carry});
}

constexpr std::string_view kMath = "java/lang/Math";
constexpr std::string_view kInteger = "java/lang/Integer";
constexpr std::string_view kLong = "java/lang/Long";

constexpr Intrinsic kIntrinsics[] = {
    {kMath, "min", "(I", operation<Op::kMin>},
    {kMath, "min", "(J", operation<Op::kMin>},
    {kMath, "max", "(I", operation<Op::kMax>},
    {kMath, "max", "(J", operation<Op::kMax>},
    {kMath, "min", "(F", operation<Op::kFloatMin>},
    {kMath, "min", "(D", operation<Op::kFloatMin>},
    {kMath, "max", "(F", floating_max},
    {kMath, "max", "(D", floating_max},
    {kMath, "fma", "", operation<Op::kMulAdd>},
    {kMath, "round", "", round_half_up},
    {kMath, "abs", "", absolute},
    {kMath, "multiplyHigh", "", operation<Op::kMulHigh>},
    {kMath, "sqrt", "", operation<Op::kSqrt>},
    {"java/lang/StrictMath", "sqrt", "", operation<Op::kSqrt>},
    {kMath, "rint", "", round<Rounding::kNearest>},
    {kMath, "floor", "", round<Rounding::kDown>},
    {kMath, "ceil", "", round<Rounding::kUp>},
    {kInteger, "bitCount", "", operation<Op::kBitCount>},
    {kInteger, "numberOfLeadingZeros", "", operation<Op::kLeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "", operation<Op::kTrailingZeros>},
    {kInteger, "reverseBytes", "", operation<Op::kReverseBytes>},
    {kLong, "bitCount", "", operation<Op::kBitCount>},
    {kLong, "numberOfLeadingZeros", "", operation<Op::kLeadingZeros>},
    {kLong, "numberOfTrailingZeros", "", operation<Op::kTrailingZeros>},
    {kLong, "reverseBytes", "", operation<Op::kReverseBytes>},
    {"java/lang/Float", "floatToRawIntBits", "", operation<Op::kBitcast>},
    {"java/lang/Float", "intBitsToFloat", "", operation<Op::kBitcast>},
    {"java/lang/Double", "doubleToRawLongBits", "", operation<Op::kBitcast>},
    {"java/lang/Double", "longBitsToDouble", "", operation<Op::kBitcast>},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
