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

template <Op op>
Node* bit_count(const IntrinsicCall& call) {
  return processor().has_avx2 ? operation<op>(call) : nullptr;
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

constexpr std::string_view kMath = "java/lang/Math";
constexpr std::string_view kInteger = "java/lang/Integer";
constexpr std::string_view kLong = "java/lang/Long";

constexpr Intrinsic kIntrinsics[] = {
    {kMath, "min", "(I", operation<Op::kMin>},
    {kMath, "min", "(J", operation<Op::kMin>},
    {kMath, "max", "(I", operation<Op::kMax>},
    {kMath, "max", "(J", operation<Op::kMax>},
    {kMath, "abs", "", absolute},
    {kMath, "multiplyHigh", "", operation<Op::kMulHigh>},
    {kMath, "sqrt", "", operation<Op::kSqrt>},
    {"java/lang/StrictMath", "sqrt", "", operation<Op::kSqrt>},
    {kMath, "rint", "", round<0>},
    {kMath, "floor", "", round<1>},
    {kMath, "ceil", "", round<2>},
    {kInteger, "bitCount", "", bit_count<Op::kBitCount>},
    {kInteger, "numberOfLeadingZeros", "", bit_count<Op::kLeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "", bit_count<Op::kTrailingZeros>},
    {kInteger, "reverseBytes", "", operation<Op::kReverseBytes>},
    {kLong, "bitCount", "", bit_count<Op::kBitCount>},
    {kLong, "numberOfLeadingZeros", "", bit_count<Op::kLeadingZeros>},
    {kLong, "numberOfTrailingZeros", "", bit_count<Op::kTrailingZeros>},
    {kLong, "reverseBytes", "", operation<Op::kReverseBytes>},
    {"java/lang/Float", "floatToRawIntBits", "", operation<Op::kBitcast>},
    {"java/lang/Float", "intBitsToFloat", "", operation<Op::kBitcast>},
    {"java/lang/Double", "doubleToRawLongBits", "", operation<Op::kBitcast>},
    {"java/lang/Double", "longBitsToDouble", "", operation<Op::kBitcast>},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
