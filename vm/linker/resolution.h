// Resolving the entries of a class's constant pool (JVMS 5.4.3); call_target.h has the calls. Each resolve_* remembers
// its answer. Each resolved_* returns that answer or null, runs no Java code, and never blocks.
#pragma once

#include "runtime/objects/object.h"
#include "runtime/records/constant_pool.h"
#include "runtime/threads/thread.h"

namespace demi {

// Added to a saved class entry, which says what an earlier run found. It is not yet resolved, and neither are the
// entries of its members.
inline constexpr uint32_t kPresumed = 1;

template <typename T>
T* resolved_entry(const ConstantPool& pool, int index) {
  uint32_t entry = pool.resolved(index).load(std::memory_order_acquire);
  return (entry & kPresumed) == 0 ? at_address<T>(entry) : nullptr;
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

// For classes that are loaded ahead. Each repeats what succeeded in an earlier run, so it checks and loads nothing. The
// member's class is resolved. One is left as it is if resolving it takes more than that class.
void resolve_field_again(Class& user, int index);
void resolve_call_again(Thread& thread, Class& user, int index, uint8_t opcode);
// What a class entry has resolved to or is presumed to, or null.
inline Class* presumed_class(const ConstantPool& pool, int index) {
  return at_address<Class>(pool.resolved(index).load(std::memory_order_acquire) & ~kPresumed);
}
// A bit for each invoke instruction, from invokevirtual up, for which a method's entry is resolved or presumed.
uint8_t resolved_invocations(const ConstantPool& pool, int index);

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
