// Arithmetic that the processor has an instruction for.
#include "jit/backend/processor.h"
#include "jit/frontend/intrinsics.h"

namespace demi::jit {
namespace {

template <Op op>
Node* operation(const IntrinsicCall& call) {
  Node& node = call.builder.make(op, call.result_type());
  node.inputs = call.builder.graph().keep(call.arguments);
  return &call.builder.add(node);
}

template <bool Processor::*feature, Op op>
Node* with(const IntrinsicCall& call) {
  return processor().*feature ? operation<op>(call) : nullptr;
}

template <int mode>
Node* round(const IntrinsicCall& call) {
  if (!processor().has_sse41) return nullptr;
  Node& node = call.builder.make(Op::kRound, Type::kDouble, {&call[0]});
  node.number = mode;
  return &call.builder.add(node);
}

Node* absolute(const IntrinsicCall& call) {
  if (call[0].is_floating()) return operation<Op::kAbs>(call);
  return &call.builder.add(Op::kMax, call[0].type, {&call[0], &call.builder.add(Op::kNeg, call[0].type, {&call[0]})});
}

Node* floating_max(const IntrinsicCall& call) {
  if (!processor().has_avx) return nullptr;
  auto negated = [&](Node& value) { return &call.builder.add(Op::kNeg, value.type, {&value}); };
  return negated(call.builder.add(Op::kFloatMin, call[0].type, {negated(call[0]), negated(call[1])}));
}

// The floor, plus one if the rest is a half or more. Adding the half first could round up what is just under it.
Node* round_half_up(const IntrinsicCall& call) {
  if (!processor().has_sse41) return nullptr;
  Builder& b = call.builder;
  Node& value = call[0].type == Type::kDouble ? call[0] : b.add(Op::kConvert, Type::kDouble, {&call[0]});
  Node* floor = round<1>({call.parser, b, call.callee, std::array{&value}});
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
    {kMath, "min", "(F", with<&Processor::has_avx, Op::kFloatMin>},
    {kMath, "min", "(D", with<&Processor::has_avx, Op::kFloatMin>},
    {kMath, "max", "(F", floating_max},
    {kMath, "max", "(D", floating_max},
    {kMath, "fma", "", with<&Processor::has_fma, Op::kMulAdd>},
    {kMath, "round", "", round_half_up},
    {kMath, "abs", "", absolute},
    {kMath, "multiplyHigh", "", operation<Op::kMulHigh>},
    {kMath, "sqrt", "", operation<Op::kSqrt>},
    {"java/lang/StrictMath", "sqrt", "", operation<Op::kSqrt>},
    {kMath, "rint", "", round<0>},
    {kMath, "floor", "", round<1>},
    {kMath, "ceil", "", round<2>},
    {kInteger, "bitCount", "", with<&Processor::has_popcnt, Op::kBitCount>},
    {kInteger, "numberOfLeadingZeros", "", with<&Processor::has_lzcnt, Op::kLeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "", with<&Processor::has_bmi1, Op::kTrailingZeros>},
    {kInteger, "reverseBytes", "", operation<Op::kReverseBytes>},
    {kLong, "bitCount", "", with<&Processor::has_popcnt, Op::kBitCount>},
    {kLong, "numberOfLeadingZeros", "", with<&Processor::has_lzcnt, Op::kLeadingZeros>},
    {kLong, "numberOfTrailingZeros", "", with<&Processor::has_bmi1, Op::kTrailingZeros>},
    {kLong, "reverseBytes", "", operation<Op::kReverseBytes>},
    {"java/lang/Float", "floatToRawIntBits", "", operation<Op::kBitcast>},
    {"java/lang/Float", "intBitsToFloat", "", operation<Op::kBitcast>},
    {"java/lang/Double", "doubleToRawLongBits", "", operation<Op::kBitcast>},
    {"java/lang/Double", "longBitsToDouble", "", operation<Op::kBitcast>},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
