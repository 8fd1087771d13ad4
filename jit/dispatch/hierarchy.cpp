#include "jit/dispatch/hierarchy.h"

#include "runtime/code/entry_points.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"

namespace demi::jit {

bool Assumption::survives(Class& linked) const {
  return linked.is_abstract() || !linked.is_subtype_of(*receivers) || search_method(*target, linked) == method;
}

const CallTarget& finalize_target() {
  static const CallTarget kTarget =
      make_call_target(jdk::object.get(), jdk::object.finalize.get(), InvokeKind::kVirtual);
  return kTarget;
}

Method* only_implementation(const CallTarget& target, Class& receivers) {
  bool has_slot = target.binding == Binding::kVtable;
  if (receivers.state < ClassState::kLinked || receivers.is_array()) return nullptr;
  if (has_slot) {
    Method* inherited = receivers.vtable_methods[target.method->vtable_index];
    if (!inherited->is_overridden) return inherited->is_abstract() ? nullptr : inherited;
  }
  Method* only = nullptr;
  auto agrees = [&](Class& klass) {
    if (klass.is_abstract() && !klass.is_array()) return true;
    Method* selected =
        has_slot ? klass.vtable_methods[target.method->vtable_index].get() : search_method(target, klass);
    if (selected == nullptr || selected->is_abstract() || (only != nullptr && selected != only)) return false;
    only = selected;
    return true;
  };
  if (receivers.is_interface()) {
    // The loads of a list overlap, where those of a walk over the whole tree would wait for each other.
    for (Class* klass : published_classes()) {
      if (klass->is_subtype_of(receivers) && !agrees(*klass)) return nullptr;
    }
    return only;
  }
  for (Class* klass = &receivers; klass != nullptr; klass = next_subclass(receivers, klass)) {
    if (!agrees(*klass)) return nullptr;
  }
  return only;
}

}  // namespace demi::jit
