// Linking invokedynamic, and calls of signature-polymorphic methods.
#include "runtime/heap/roots.h"
#include "vm/bytecode/instruction.h"
#include "vm/exceptions/allocation.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"
#include "vm/invoke/upcalls.h"
#include "vm/linker/linker.h"
#include "vm/loader/loader.h"

namespace demi {
namespace {

const CallTarget* direct_target(Method& method, Ref* appendix = nullptr) {
  return new_record<CallTarget>(CallTarget{.method = &method, .named = method.holder, .appendix = appendix});
}

// `link(Handle box)` is the upcall.
template <typename Link>
const CallTarget* adapter_target(Thread& thread, Link link) {
  HandleScope scope(thread);
  Handle box = scope.keep(new_array(thread, array_class_of(object_class.get()), 1));
  Object* member = box ? link(box) : nullptr;
  if (member == nullptr) return nullptr;
  Method& adapter = member_target(member);
  if (!initialize_class(thread, *adapter.holder)) return nullptr;
  Object* appendix = box.array()->get(0);
  return direct_target(adapter, appendix != nullptr ? new_global(appendix) : nullptr);
}

}  // namespace

bool is_signature_polymorphic(const Method& method) {
  std::string_view holder = method.holder->name;
  return method.is_native() && (method.access & kAccVarargs) != 0 && method.holder->loader->is_boot() &&
         (holder == "java/lang/invoke/MethodHandle" || holder == "java/lang/invoke/VarHandle");
}

const CallTarget* link_dynamic_call(Thread& thread, Method& caller, int bci) {
  int index = decode(caller.bytecode, bci).operand;
  return adapter_target(thread, [&](Handle box) { return bootstrap_call_site(thread, *caller.holder, index, box); });
}

const CallTarget* link_polymorphic_call(Thread& thread, Class& caller, Method& declared, std::string_view descriptor) {
  if (Method* linker = linker_method(declared, descriptor)) return direct_target(*linker);
  return adapter_target(thread, [&](Handle box) { return link_invoker(thread, caller, declared, descriptor, box); });
}

}  // namespace demi
