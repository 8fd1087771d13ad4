// What an invoke instruction resolves to, and how a receiver then selects the method.
#pragma once

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"

namespace demi {

enum class InvokeKind : uint8_t { kVirtual, kSpecial, kStatic, kInterface };

// As wide as a pointer, so that a CallTarget has no padding, which would carry stray bytes into saved records.
enum class Binding : uint64_t {
  // `method` itself: static, special, private and slotless final methods, and the adapters of dynamic calls.
  kDirect,
  // The receiver's vtable, at method->vtable_index.
  kVtable,
  // The receiver's interface table, by `selector`.
  kInterface,
};

// Those of instructions are immutable, and in kRecordRegion.
struct CallTarget {
  Binding binding = Binding::kDirect;
  Method* method = nullptr;
  // The class that the instruction names.
  Class* named = nullptr;
  Selector* selector = nullptr;
  // If set, the receiver must be a subtype of it, which the verifier does not prove: invokeinterface of a private or
  // an Object method, and invokespecial in an interface.
  Class* receiver_check = nullptr;
  // For invokedynamic and signature-polymorphic calls: a global that is passed after the last argument, if set.
  Ref* appendix = nullptr;
};

// How to call `method`, found through `named`, with no checks: for JNI, reflection and method handles. The holder is
// linked. kSpecial calls exactly that method; kVirtual and kInterface each take a method of a class or an interface.
CallTarget make_call_target(Class& named, Method& method, InvokeKind kind);
// In kRecordRegion. It runs no Java code, and never blocks.
Selector& intern_selector(Class& named, Method& method);

// What invokespecial in `user` runs, given the method that it resolved to: a super call starts at user's superclass.
Method* select_special_method(Thread& thread, Class& user, Class& named, Method& resolved);

// Resolves the invoke instruction at `bci`, of any of the five kinds. It does not initialize a static method's holder.
const CallTarget* resolve_call(Thread& thread, Method& caller, int bci);
// The same if that has been done, else null. It runs no Java code, and never blocks.
const CallTarget* resolved_call(const Method& caller, int bci);

// JVMS 5.4.6 through the tables, filling the interface table. Null, with the specified error pending, if it fails.
Method* select_method(Thread& thread, const CallTarget& target, Class& receiver);
Method* select_interface_method(Thread& thread, Selector& selector, Class& receiver);
// JVMS 5.4.6 by searching the hierarchy, with no table and no cache. Null if the call would throw a linkage error.
// It runs no Java code, and never blocks.
Method* search_method(const CallTarget& target, Class& receiver);

}  // namespace demi
