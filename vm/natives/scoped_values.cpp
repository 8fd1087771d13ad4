// What ScopedValue asks of the VM. The library keeps a thread's bindings in a field, and a cache of them here. A stack
// overflow can keep it from restoring them, so that clears both, and the bindings are found again on the stack.
#include "runtime/threads/stack_walker.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/backtrace.h"

namespace demi {
namespace {

// The first parameter of runWith(), which keeps it alive and allocated while the operation runs.
constexpr int kBindingsVariable = 1;

Object* find_bindings(Thread& thread) {
  for (StackWalker frame(thread); frame.next();) {
    const Method& method = frame.method();
    bool is_binder = jdk::thread.is(*method.holder) || jdk::scoped_value_carrier.is(*method.holder);
    if (!is_binder || method.name != jdk::thread.run_with.name()) continue;
    if (Object* bindings = reference_variable(frame, kBindingsVariable)) return bindings;
  }
  return nullptr;
}

Object* cache() { return jdk::thread.scoped_value_cache.get(Thread::current()->java_thread); }
void set_cache(Object* array) { jdk::thread.scoped_value_cache.set(Thread::current()->java_thread, array); }

constexpr BuiltinMethod kMethods[] = {
    builtin<find_bindings>("findScopedValueBindings").in(since(21)),
    builtin<cache>("scopedValueCache").in(since(21)),
    builtin<set_cache>("setScopedValueCache").in(since(21)),
    builtin<do_nothing>("ensureMaterializedForStackWalk").in(since(21)),
};
const BuiltinTable kTable(jdk::thread, kMethods);

}  // namespace
}  // namespace demi
