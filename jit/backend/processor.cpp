// Which of the operations that need more than SSE2 this processor has.
#include "runtime/base/processor.h"

#include "jit/ir/target.h"

namespace demi::jit {

bool has_instruction(Op op) {
  switch (op) {
    case Op::kBitCount: return processor_has(feature::kPopcnt);
    case Op::kLeadingZeros: return processor_has(feature::kLzcnt);
    case Op::kTrailingZeros: return processor_has(feature::kBmi1);
    case Op::kRound: return processor_has(feature::kSse41);
    case Op::kFloatMin:
    case Op::kFloatMax: return processor_has(feature::kAvx);
    case Op::kMulAdd: return processor_has(feature::kFma);
    default: return true;
  }
}

}  // namespace demi::jit
