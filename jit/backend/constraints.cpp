#include "jit/backend/constraints.h"

#include "runtime/base/processor.h"

namespace demi::jit {

Need need_of(const Node& node, size_t input) {
  const Node& value = node.input(input);
  if (value.is_vector()) return Need::kRegister;
  if (node.has(kTests) && input < 2) {
    if (input == 0) return Need::kRegister;
    return node.test().is_instance_test() || value.is_floating() ? Need::kRegisterOrConstant : Need::kAnywhere;
  }
  switch (node.op) {
    case Op::kLoad:
    case Op::kStore:
      // A base that never moves becomes part of the displacement.
      if (input == 0 && value.is_constant() && value.object() == nullptr && value.type != Type::kLong)
        return Need::kAnywhere;
      return node.is(Op::kStore) && input + 1 == node.inputs.size() ? Need::kRegisterOrConstant : Need::kRegister;
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kDiv:
    case Op::kRem:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kMin:
    case Op::kMax: return input == 1 ? Need::kAnywhere : Need::kRegister;
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft: return input == 1 ? Need::kRegisterOrConstant : Need::kRegister;
    case Op::kConstants:
    case Op::kNewException:
    case Op::kNewArray: return Need::kRegisterOrConstant;
    case Op::kSelect: return node.is_floating() ? Need::kRegister : Need::kAnywhere;
    case Op::kAddress:
    case Op::kConsume:
    case Op::kReturn:
    case Op::kUnwind: return Need::kAnywhere;
    default: return Need::kRegister;
  }
}

RegisterSet clobbers(const Node& node) {
  if (is_call(node)) return node.is(Op::kCall) ? ~kSurviving : ~kSavedByC;
  if (node.is_vector()) return 0;
  switch (node.op) {
    case Op::kDiv:
    case Op::kRem:
    case Op::kMulHigh: return node.is_floating() ? 0 : set_of(kRax) | set_of(kRdx);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr: return node.input(1).is_constant() || processor_has(feature::kBmi2) ? 0 : set_of(kRcx);
    case Op::kRotateLeft: return node.input(1).is_constant() ? 0 : set_of(kRcx);
    case Op::kCompareAndSwap:
    case Op::kMonitorEnter:
    case Op::kMonitorExit: return set_of(kRax);
    case Op::kNewException:
    case Op::kNewArray: return set_of(kExtra);
    default: return 0;
  }
}

bool writes_result_early(const Node& node) {
  return node.is(Op::kNew) || node.is(Op::kNewArray) || node.is(Op::kAtomicAdd) || node.is(Op::kAtomicSwap);
}

}  // namespace demi::jit
