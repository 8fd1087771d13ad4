// Resolving the entries of a class's constant pool (JVMS 5.4.3); call_target.h has the calls. Each resolve_* remembers
// its answer. Each resolved_* returns that answer or null, runs no Java code, and never blocks.
#pragma once

#include "runtime/objects/object.h"
#include "runtime/records/constant_pool.h"
#include "runtime/threads/thread.h"

namespace demi {

template <typename T>
T* resolved_entry(const ConstantPool& pool, int index) {
  return at_address<T>(pool.resolved(index).load(std::memory_order_acquire));
}

// Loaded and accessible; neither linked nor initialized.
Class* resolve_class(Thread& thread, PoolUser user, int index);
inline Class* resolved_class(const ConstantPool& pool, int index) { return resolved_entry<Class>(pool, index); }

// What a field instruction does.
struct FieldAccess {
  bool is_static;
  bool is_write;
};
// It also checks that the field is static or not, and that `user` may write a final. It does not initialize the holder.
Field* resolve_field(Thread& thread, Method& user, int index, FieldAccess access);
Field* resolved_field(const Method& user, int index, FieldAccess access);

// A method handle's member must exist before its type is resolved (JVMS 5.4.3.5). Returns the class that it names.
Class* resolve_handle_member(Thread& thread, PoolUser user, int index);

// Strings, method types, method handles and dynamic constants resolve to a global that is never released.
Ref* resolve_string(Thread& thread, PoolUser user, int index);
inline Ref* resolved_object(const ConstantPool& pool, int index) { return resolved_entry<Ref>(pool, index); }
// Offers a value, which may be null, and returns the global of the thread that was first.
Ref* publish_object(PoolUser user, int index, Object* value);

// An entry that has failed with a LinkageError always fails so. `what` is any address that stands for the attempt, such
// as &pool.resolved(index). The first keeps the pending exception if it is a LinkageError. The second throws the like
// of it and returns true, if there is one.
void remember_failure(Thread& thread, const void* what);
bool repeat_failure(Thread& thread, const void* what);

}  // namespace demi
