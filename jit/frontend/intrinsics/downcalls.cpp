// A downcall with all of its arguments in registers needs no stub of its own, since compiled code passes them as C
// does.
#include "vm/foreign/downcalls.h"

#include "jit/frontend/intrinsics.h"
#include "runtime/threads/fences.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

Node* link_to_native(const IntrinsicCall& call) {
  Object* entry_point = Builder::object_of(*call.arguments.back());
  if (entry_point == nullptr || !Downcall::of(entry_point).is_plain) return nullptr;
  call.builder.premises.abandon();
  Node& function = call[0];
  Arguments passed = call.arguments.subspan(1, call.arguments.size() - 2);
  if (Downcall::of(entry_point).is_critical && function.is_constant() && passed.size() <= kMostPlainArguments) {
    NativeCall known{at_address<const void>(function.bits()), kAnyMemory};
    return &call.builder.call_native(Op::kCallWriter, known, call.result_type(), passed);
  }
  move_fences_to_stops();
  Node* result = call.ops.emit_call({CallForm::kForeign}, call.callee, passed, &function);
  return result != nullptr ? result : call.done();
}

constexpr Intrinsic kIntrinsics[] = {{jdk::method_handle, "linkToNative", "", link_to_native, false, since(21)}};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
