// java.security.AccessController: the protection domains on the stack, down to the nearest privileged action.
#include <algorithm>
#include <vector>

#include "runtime/threads/stack_walker.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/mirror.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr KnownMethod& kExecute = jdk::access_controller.execute;
constexpr KnownMethod& kExecuteThrowing = jdk::access_controller.execute_throwing;

// A builtin, so that in every tier it has a frame whose slots hold the context and the caller.
template <auto& action_type>
Value execute_privileged(Thread& thread, Handle action) {
  Method* method = select_override(thread, action_type.run.get(), action.get());
  return method != nullptr ? call_java(thread, *method, action) : 0;
}

Object* domain_of(Object* mirror) { return jdk::klass.protection_domain.get(mirror); }

// Null if only the JDK's own code is on the stack, under no context.
Object* stack_context(Thread& thread) {
  std::vector<Handle> domains;
  Value* privileged = nullptr;
  for (StackWalker frame(thread); privileged == nullptr && frame.next();) {
    Object* mirror = frame.method().holder->mirror;
    if (kExecute.is(frame.method()) || kExecuteThrowing.is(frame.method())) {
      privileged = frame.interpreted()->slots;
      mirror = privileged[2].as_ref;
    }
    Object* domain = mirror != nullptr ? domain_of(mirror) : nullptr;
    if (domain != nullptr && std::ranges::count(domains, domain, &Handle::get) == 0)
      domains.push_back(new_handle(thread, domain));
  }
  if (domains.empty() && privileged != nullptr && privileged[1].as_ref == nullptr) return nullptr;

  Handle context = new_handle(thread, instantiate(thread, jdk::access_control_context.get()));
  if (!context) return nullptr;
  if (!domains.empty()) {
    Array* array =
        new_filled_array(thread, jdk::protection_domain.get(), domains.size(), [&](int i) { return domains[i].get(); });
    jdk::access_control_context.context.set(context.get(), array);
  }
  if (privileged != nullptr) jdk::access_control_context.privileged_context.set(context.get(), privileged[1].as_ref);
  jdk::access_control_context.is_privileged.set(context.get(), privileged != nullptr);
  jdk::access_control_context.is_authorized.set(context.get(), true);
  return context.get();
}

Object* inherited_context(Thread& thread) {
  return jdk::thread.inherited_access_control_context.get(thread.java_thread);
}

const BuiltinMethod kMethods[] = {
    builtin<execute_privileged<jdk::privileged_action>>(kExecute.name(), kExecute.descriptor()),
    builtin<execute_privileged<jdk::privileged_exception_action>>(kExecuteThrowing.name(),
                                                                  kExecuteThrowing.descriptor()),
    builtin<domain_of>("getProtectionDomain"),
    builtin<do_nothing>("ensureMaterializedForStackWalk"),
    builtin<stack_context>("getStackAccessControlContext"),
    builtin<inherited_context>("getInheritedAccessControlContext"),
};
const BuiltinTable kTable(jdk::access_controller, kMethods);

}  // namespace
}  // namespace demi
