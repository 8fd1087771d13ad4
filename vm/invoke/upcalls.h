// Asking java.lang.invoke for the objects that stand for pool entries. Each returns null if it throws.
#pragma once

#include <string_view>
#include <vector>

#include "runtime/records/constant_pool.h"
#include "runtime/threads/handles.h"
#include "vm/linker/call_target.h"

namespace demi {

constexpr InvokeKind invoke_kind(HandleKind kind) {
  switch (kind) {
    case HandleKind::kInvokeVirtual: return InvokeKind::kVirtual;
    case HandleKind::kInvokeStatic: return InvokeKind::kStatic;
    case HandleKind::kInvokeInterface: return InvokeKind::kInterface;
    default: return InvokeKind::kSpecial;
  }
}

struct Signature {
  std::vector<Class*> parameters;
  Class* result = nullptr;
};
// Loads the classes that a descriptor names, as `context` sees them, and checks that it may access them. If it throws,
// the result is null.
Signature load_signature(Thread& thread, Class& context, std::string_view descriptor);

Object* method_type(Thread& thread, Class& context, std::string_view descriptor);
Object* method_handle(Thread& thread, PoolUser user, int index);

// Runs the bootstrap method of a dynamic constant. A primitive comes boxed, and null may be the constant.
Object* bootstrap_constant(Thread& thread, PoolUser user, int index);

// These two return the MemberName of an adapter, and leave its appendix in the array `box`.
Object* bootstrap_call_site(Thread& thread, PoolUser user, int index, Handle box);
Object* link_invoker(Thread& thread, Class& caller, const Method& declared, std::string_view descriptor, Handle box);

}  // namespace demi
