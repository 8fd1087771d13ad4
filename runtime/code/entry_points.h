// Where compiled code calls a method. Every table slot and direct call that leads to a method is updated when its entry
// changes, so nothing ever calls replaced code.
#pragma once

#include "runtime/base/locks.h"
#include "runtime/base/tunables.h"
#include "runtime/records/class.h"

namespace demi {

// Guards the subclass lists, the tables and the entries. Its holders never poll, block or allocate objects.
Mutex& hierarchy_lock();

// Publishes a class whose vtable_methods are complete: fills its vtable, joins it to its superclass's list, and marks
// the methods that it overrides. Array classes too. The caller holds hierarchy_lock().
void publish_vtable(Class& klass);

// The class after `klass` in a walk over `root` and its subclasses, or null. The caller holds hierarchy_lock().
inline Class* next_subclass(const Class& root, const Class* klass) {
  if (klass->first_subclass != nullptr) return klass->first_subclass;
  while (klass != &root && klass->next_sibling == nullptr) klass = klass->super;
  return klass != &root ? klass->next_sibling : nullptr;
}
// Every class that has been published. The caller holds hierarchy_lock().
std::span<Class* const> published_classes();

// These five need hierarchy_lock(). The first makes the method's trampoline if it has no entry yet.
CodeAddress entry_of(Method& method);
// Makes `code` the method's code, or with null sends its callers to the interpreter.
void set_compiled_code(Method& method, CompiledCode* code);
// Sends all calls of a revision's original to it. Neither that nor its last revision has compiled code.
void install_revision(Method& revision);
// Points the displacement of a direct call or jump at the method, now and whenever its entry changes.
void link_call(CodeAddress displacement, Method& callee);
void unlink_call(CodeAddress displacement, Method& callee);

// Only compiled code reads a code address, so until this is called, once, every one is zero. No revision has been
// installed, unless there is never to be compiled code. The thread is running, or else no class is loaded yet.
void start_using_entries();

// A selector that finds the slots that it tries in an interface table taken goes to the overflow, which all classes
// share: a list of selections, with the latest for each hash in a table that machine code can read.
struct Overflow {
  Low<Class> receiver;
  Low<Selector> selector;
  Low<Method> method;
};
// The index is the top bits of (receiver ^ selector) * kOverflowMixer.
inline constexpr int kOverflowBits = 13;
inline constexpr uint32_t kOverflowMixer = 0x61c88647;
std::span<Low<const Overflow>> recent_overflows();
Method* find_in_overflow(const Class& receiver, const Selector& selector);

// The method cached for a selector and a receiver, or null. It may take hierarchy_lock().
inline Method* find_in_interface_table(const Class& receiver, const Selector& selector) {
  for (uint32_t probe = 0; probe < tunables::interface_probes; ++probe) {
    uint32_t slot = (selector.home_slot + probe) % kInterfaceTableSize;
    const Selector* found = receiver.interface_table[slot].selector;
    std::atomic_thread_fence(std::memory_order_acquire);
    if (found == &selector) return receiver.interface_methods[slot];
    if (found == nullptr) return nullptr;
  }
  return find_in_overflow(receiver, selector);
}

// Caches a successful selection. Takes hierarchy_lock().
void add_to_interface_table(Class& receiver, Selector& selector, Method& selected);

}  // namespace demi
