// The natives through which Java code meets the collector: Runtime's, and Reference's.
#include "runtime/base/machine.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/references.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/options.h"

namespace demi {
namespace {

int64_t total_memory() { return static_cast<int64_t>(java_heap.usage().committed); }
int64_t max_memory() { return static_cast<int64_t>(java_heap.usage().max); }
int64_t free_memory() {
  HeapUsage usage = java_heap.usage();
  return static_cast<int64_t>(usage.committed - usage.used);
}

void collect_on_request(Thread& thread) {
  if (vm_options.collects_on_request) java_heap.collect_all(thread);
}

constexpr BuiltinMethod kRuntimeMethods[] = {
    builtin<available_processors>("availableProcessors"),
    builtin<free_memory>("freeMemory"),
    builtin<total_memory>("totalMemory"),
    builtin<max_memory>("maxMemory"),
    builtin<collect_on_request>("gc"),
};
const BuiltinTable kRuntimeTable(jdk::runtime, kRuntimeMethods);

// The collector runs only while the world is stopped, so a referent needs no barrier.
bool refers_to(Object* reference, Object* object) { return reference->load_ref(reference_layout.referent) == object; }
void clear(Object* reference) { reference->store_ref(reference_layout.referent, nullptr); }

constexpr BuiltinMethod kReferenceMethods[] = {
    builtin<take_pending_references>("getAndClearReferencePendingList"),
    builtin<has_pending_references>("hasReferencePendingList"),
    builtin<wait_for_pending_references>("waitForReferencePendingList"),
    builtin<refers_to>("refersTo0"),
    builtin<clear>("clear0"),
};
const BuiltinTable kReferenceTable(jdk::reference, kReferenceMethods);

constexpr BuiltinMethod kPhantomMethods[] = {builtin<refers_to>("refersTo0"), builtin<clear>("clear0").in(since(25))};
const BuiltinTable kPhantomTable(jdk::phantom_reference, kPhantomMethods);

bool finalizes() { return vm_options.finalizes; }

constexpr BuiltinMethod kFinalizerMethods[] = {builtin<finalizes>("isFinalizationEnabled").in(since(21)),
                                               builtin<do_nothing>("reportComplete").in(since(21))};
const BuiltinTable kFinalizerTable(jdk::finalizer, kFinalizerMethods);

}  // namespace
}  // namespace demi
