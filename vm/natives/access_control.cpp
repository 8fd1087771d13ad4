// java.security.AccessController: the protection domains on the stack, down to the nearest privileged action.
#include <algorithm>
#include <vector>

#include "runtime/threads/stack_walker.h"
#include "vm/library/builtins.h"
#include "vm/library/known.h"
#include "vm/library/thread_fields.h"
#include "vm/loader/mirror.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr std::string_view kControllerName = "java/security/AccessController";
constexpr std::string_view kExecutePrivileged = "executePrivileged";

constinit KnownClass controller_class{kControllerName};
constinit KnownClass domain_class{"java/security/ProtectionDomain"};
constinit KnownClass context_class{"java/security/AccessControlContext"};
constinit KnownField<Object*> context_domains{context_class, "context"};
constinit KnownField<Object*> context_privileged{context_class, "privilegedContext"};
constinit KnownField<bool> context_is_privileged{context_class, "isPrivileged"};
constinit KnownField<bool> context_is_authorized{context_class, "isAuthorized"};
constinit KnownField<Object*> thread_context{thread_class, "inheritedAccessControlContext"};
constinit KnownClass action_interface{"java/security/PrivilegedAction"};
constinit KnownMethod run_action{action_interface, "run", "()Ljava/lang/Object;"};
constinit KnownClass throwing_action_interface{"java/security/PrivilegedExceptionAction"};
constinit KnownMethod run_throwing_action{throwing_action_interface, "run", "()Ljava/lang/Object;"};

// A builtin, so that in every tier it has a frame whose slots hold the context and the caller.
template <KnownMethod& run>
Value execute_privileged(Thread& thread, Handle action) {
  Method* method = select_override(thread, run.get(), action.get());
  return method != nullptr ? call_java(thread, *method, action) : 0;
}

Object* domain_of(Object* mirror) { return mirror_protection_domain.get(mirror); }

// Null if only the JDK's own code is on the stack, under no context.
Object* stack_context(Thread& thread) {
  std::vector<Handle> domains;
  Value* privileged = nullptr;
  for (StackWalker frame(thread); privileged == nullptr && frame.next();) {
    Object* mirror = frame.method().holder->mirror;
    if (frame.method().holder == &controller_class.get() && frame.method().name == kExecutePrivileged) {
      privileged = frame.interpreted()->slots;
      mirror = privileged[2].as_ref;
    }
    Object* domain = mirror != nullptr ? domain_of(mirror) : nullptr;
    if (domain != nullptr && std::ranges::count(domains, domain, &Handle::get) == 0)
      domains.push_back(new_handle(thread, domain));
  }
  if (domains.empty() && privileged != nullptr && privileged[1].as_ref == nullptr) return nullptr;

  Handle context = new_handle(thread, instantiate(thread, context_class.get()));
  if (!context) return nullptr;
  if (!domains.empty()) {
    Array* array =
        new_filled_array(thread, domain_class.get(), domains.size(), [&](int i) { return domains[i].get(); });
    context_domains.set(context.get(), array);
  }
  if (privileged != nullptr) context_privileged.set(context.get(), privileged[1].as_ref);
  context_is_privileged.set(context.get(), privileged != nullptr);
  context_is_authorized.set(context.get(), true);
  return context.get();
}

Object* inherited_context(Thread& thread) { return thread_context.get(thread.java_thread); }

constexpr BuiltinMethod kMethods[] = {
    builtin<execute_privileged<run_action>>(
        kExecutePrivileged,
        "(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/Object;"),
    builtin<execute_privileged<run_throwing_action>>(kExecutePrivileged),
    builtin<domain_of>("getProtectionDomain"),
    builtin<do_nothing>("ensureMaterializedForStackWalk"),
    builtin<stack_context>("getStackAccessControlContext"),
    builtin<inherited_context>("getInheritedAccessControlContext"),
};
const BuiltinTable kTable(kControllerName, kMethods);

}  // namespace
}  // namespace demi
