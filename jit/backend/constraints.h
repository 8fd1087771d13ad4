// What each operation's machine code asks of the register allocator.
#pragma once

#include "jit/backend/registers.h"
#include "jit/ir/call_info.h"
#include "jit/ir/node.h"

namespace demi::jit {

enum class Need : uint8_t {
  // Even a constant is put in one.
  kRegister,
  kRegisterOrConstant,
  // Its stack slot will do too.
  kAnywhere,
};

// Not for calls, which take their inputs from anywhere.
Need need_of(const Node& node, size_t input);

// A call reads its inputs before it destroys these. Any other node has no input in them.
RegisterSet clobbers(const Node& node);

// Whether the node writes its result while it still needs its inputs or its state.
bool writes_result_early(const Node& node);

// Calls `visit(size_t input, Location)` with where a call wants each of its inputs.
template <typename Visit>
void for_each_call_input(const Node& call, Visit visit) {
  CallForm form = call.is(Op::kCall) ? call.as<const CallInfo*>()->form : CallForm::kDirect;
  bool has_extra = form == CallForm::kTable || form == CallForm::kComputed || form == CallForm::kForeign;
  size_t arguments = call.inputs.size() - (has_extra ? 1 : 0);
  ArgumentPlacer placer;
  for (uint32_t i = 0; i < arguments; ++i) {
    visit(i, form == CallForm::kNative ? Location{Location::kStack, i} : placer.next(call.input(i).type));
  }
  if (has_extra) visit(arguments, Location{Location::kRegister, kExtra});
}

}  // namespace demi::jit
