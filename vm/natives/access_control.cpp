// java.security.AccessController: the protection domains on the stack, down to the nearest privileged action.
#include <algorithm>
#include <vector>

#include "runtime/threads/stack_walker.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/mirror.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/backtrace.h"

namespace demi {
namespace {

constexpr KnownMethod& kExecute = jdk::access_controller.execute;
constexpr KnownMethod& kExecuteThrowing = jdk::access_controller.execute_throwing;

// The variables of executePrivileged, which it keeps alive and allocated while the action runs.
constexpr int kContextVariable = 1;
constexpr int kCallerVariable = 2;

Object* domain_of(Object* mirror) { return jdk::klass.protection_domain.get(mirror); }

// Null if only the JDK's own code is on the stack, under no context.
Object* stack_context(Thread& thread) {
  std::vector<Handle> domains;
  bool is_privileged = false;
  Handle limit = new_handle(thread, nullptr);
  for (StackWalker frame(thread); !is_privileged && frame.next();) {
    Object* mirror = frame.method().holder->mirror;
    if (kExecute.is(frame.method()) || kExecuteThrowing.is(frame.method())) {
      is_privileged = true;
      limit.set(reference_variable(frame, kContextVariable));
      mirror = reference_variable(frame, kCallerVariable);
    }
    Object* domain = mirror != nullptr ? domain_of(mirror) : nullptr;
    if (domain != nullptr && std::ranges::count(domains, domain, &Handle::get) == 0)
      domains.push_back(new_handle(thread, domain));
  }
  if (domains.empty() && is_privileged && !limit) return nullptr;

  Handle context = new_handle(thread, instantiate(thread, jdk::access_control_context.get()));
  if (!context) return nullptr;
  if (!domains.empty()) {
    Array* array =
        new_filled_array(thread, jdk::protection_domain.get(), domains.size(), [&](int i) { return domains[i].get(); });
    jdk::access_control_context.context.set(context.get(), array);
  }
  jdk::access_control_context.privileged_context.set(context.get(), limit.get());
  jdk::access_control_context.is_privileged.set(context.get(), is_privileged);
  jdk::access_control_context.is_authorized.set(context.get(), true);
  return context.get();
}

Object* inherited_context(Thread& thread) {
  return jdk::thread.inherited_access_control_context.get(thread.acting_thread);
}

constexpr BuiltinMethod kMethods[] = {
    builtin<domain_of>("getProtectionDomain"),
    builtin<do_nothing>("ensureMaterializedForStackWalk"),
    builtin<stack_context>("getStackAccessControlContext"),
    builtin<inherited_context>("getInheritedAccessControlContext"),
};
const BuiltinTable kTable(jdk::access_controller, kMethods);

}  // namespace
}  // namespace demi
