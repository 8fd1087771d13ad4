// Resolves entries of the constant pool, and keeps each answer in the entry.
#include "vm/linker/resolution.h"

#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "vm/bytecode/opcodes.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/errors.h"
#include "vm/linker/finding.h"
#include "vm/linker/lookup.h"
#include "vm/loader/loader.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

// The entry of a method or a dynamic call holds a list, since instructions of several kinds may share it, and each
// invokedynamic is linked by itself.
struct ResolvedCall {
  CallTarget target;
  uintptr_t key;
  const ResolvedCall* next;
};

struct CallSite {
  CallSite(const Method& caller, int bci)
      : instruction(&caller.bytecode[bci]),
        opcode(static_cast<Opcode>(*instruction)),
        index(read_u2(instruction + 1)),
        entry(caller.pool().resolved(index)) {}

  bool is_dynamic() const { return opcode == Opcode::kInvokedynamic; }
  uintptr_t key() const { return is_dynamic() ? reinterpret_cast<uintptr_t>(instruction) : *instruction; }

  const CallTarget* find_in(uint32_t list) const {
    for (const auto* call = at_address<const ResolvedCall>(list); call != nullptr; call = call->next) {
      if (call->key == key()) return &call->target;
    }
    return nullptr;
  }

  // Returns the target of the thread that was first.
  const CallTarget* publish(const CallTarget& target) const {
    auto* call = Arena::of(&entry).make<ResolvedCall>(ResolvedCall{target, key(), nullptr});
    for (uint32_t list = entry;;) {
      if (const CallTarget* first = find_in(list)) return first;
      call->next = at_address<ResolvedCall>(list);
      if (entry.compare_exchange_weak(list, low_address(call))) return &call->target;
    }
  }

  const uint8_t* instruction;
  Opcode opcode;
  int index;
  std::atomic<uint32_t>& entry;
};

const CallTarget* resolve_dynamic_call(Thread& thread, Method& caller, int bci, const CallSite& site) {
  if (repeat_failure(thread, site.instruction)) return nullptr;
  if (const CallTarget* target = link_dynamic_call(thread, caller, bci)) return site.publish(*target);
  remember_failure(thread, site.instruction);
  return nullptr;
}

const CallTarget* resolve_method_call(Thread& thread, PoolUser caller, const CallSite& site) {
  auto& [user, pool] = caller;
  Class* named = resolve_class(thread, caller, pool.first(site.index));
  if (named == nullptr) return nullptr;
  if (!check_named_kind(thread, *named, pool.tag(site.index) == Tag::kInterfaceMethodRef)) return nullptr;
  static_assert(distance(Opcode::kInvokevirtual, Opcode::kInvokeinterface) == static_cast<int>(InvokeKind::kInterface));
  auto kind = static_cast<InvokeKind>(distance(Opcode::kInvokevirtual, site.opcode));
  auto [name, descriptor] = pool.member(site.index);
  Method* method = link_method(thread, {&user, *named, name, descriptor}, kind);
  if (method == nullptr) return nullptr;
  if (is_signature_polymorphic(*method)) {
    const CallTarget* adapter = link_polymorphic_call(thread, user, *method, descriptor);
    return adapter == nullptr ? nullptr : site.publish(*adapter);
  }
  if (kind == InvokeKind::kSpecial) method = select_special_method(thread, user, *named, *method);
  if (method == nullptr) return nullptr;
  CallTarget target = make_call_target(*named, *method, kind);
  if (kind == InvokeKind::kSpecial && user.is_interface() && !method->is_constructor()) target.receiver_check = &user;
  return site.publish(target);
}

std::string_view initializer_of(const Field& field) { return field.is_static() ? "<clinit>" : "<init>"; }

bool may_write(const Method& user, const Field& field) {
  // Reflection writes through a trusted class.
  if (!field.is_final() || user.holder->is_trusted) return true;
  return user.holder == field.holder &&
         (user.holder->major_version < kModuleVersion || user.name == initializer_of(field));
}

bool suits(const Method& user, const Field& field, FieldAccess access) {
  return field.is_static() == access.is_static && (!access.is_write || may_write(user, field));
}

Field* refuse_field(Thread& thread, const Method& user, const Field& field, FieldAccess access) {
  std::string what = concat({" field ", field.holder->java_name(), ".", field.name});
  std::string_view kind = access.is_static ? "static" : "non-static";
  if (field.is_static() != access.is_static) {
    return fail(thread, jdk::incompatible_class_change_error, {"Expected ", kind, what});
  }
  std::string culprit = user.holder != field.holder
                            ? concat({"class (", user.holder->java_name(), ") than the field's declaring class"})
                            : concat({"method (", user.name, ") than the initializer method ", initializer_of(field)});
  return fail(thread, jdk::illegal_access_error,
              {"Update to ", kind, " final", what, " attempted from a different ", culprit});
}

}  // namespace

Class* resolve_class(Thread& thread, PoolUser user, int index) {
  if (Class* known = resolved_class(user.pool, index)) return known;
  std::atomic<uint32_t>& entry = user.pool.resolved(index);
  if (repeat_failure(thread, &entry)) return nullptr;
  Class* target = load_class(thread, user.klass, user.pool.text(index));
  if (target == nullptr || !check_class_access(thread, user.klass, *target)) {
    remember_failure(thread, &entry);
    return nullptr;
  }
  entry = low_address(target);
  return target;
}

Field* resolve_field(Thread& thread, Method& user, int index, FieldAccess access) {
  const ConstantPool& pool = user.pool();
  auto* field = resolved_entry<Field>(pool, index);
  if (field == nullptr) {
    Class* named = resolve_class(thread, user, pool.first(index));
    if (named == nullptr) return nullptr;
    auto [name, descriptor] = pool.member(index);
    field = link_field(thread, {user.holder, *named, name, descriptor});
    if (field == nullptr) return nullptr;
    pool.resolved(index) = low_address(field);
  }
  return suits(user, *field, access) ? field : refuse_field(thread, user, *field, access);
}

Field* resolved_field(const Method& user, int index, FieldAccess access) {
  auto* field = resolved_entry<Field>(user.pool(), index);
  return field != nullptr && suits(user, *field, access) ? field : nullptr;
}

Class* resolve_handle_member(Thread& thread, PoolUser user, int index) {
  const ConstantPool& pool = user.pool;
  int member = pool.handle_member(index);
  Class* named = resolve_class(thread, user, pool.first(member));
  if (named == nullptr) return nullptr;
  auto [name, descriptor] = pool.member(member);
  MemberReference reference{nullptr, *named, name, descriptor};
  if (pool.tag(member) == Tag::kFieldRef) return link_field(thread, reference) != nullptr ? named : nullptr;
  InvokeKind kind = pool.handle_kind(index) == HandleKind::kInvokeStatic ? InvokeKind::kStatic : InvokeKind::kSpecial;
  bool exists = check_named_kind(thread, *named, pool.tag(member) == Tag::kInterfaceMethodRef) &&
                link_method(thread, reference, kind) != nullptr;
  return exists ? named : nullptr;
}

Ref* resolve_string(Thread& thread, PoolUser user, int index) {
  if (Ref* known = resolved_object(user.pool, index)) return known;
  Object* string = intern(thread, user.pool.text(index));
  return string == nullptr ? nullptr : publish_object(user, index, string);
}

Ref* publish_object(PoolUser user, int index, Object* value) {
  Ref* global = new_global(value, Arena::of(&user.klass));
  uint32_t first = 0;
  if (user.pool.resolved(index).compare_exchange_strong(first, low_address(global))) return global;
  *global = nullptr;
  return at_address<Ref>(first);
}

const CallTarget* resolve_call(Thread& thread, Method& caller, int bci) {
  CallSite site(caller, bci);
  if (const CallTarget* known = site.find_in(site.entry)) return known;
  return site.is_dynamic() ? resolve_dynamic_call(thread, caller, bci, site)
                           : resolve_method_call(thread, caller, site);
}

const CallTarget* resolved_call(const Method& caller, int bci) {
  CallSite site(caller, bci);
  return site.find_in(site.entry);
}

}  // namespace demi
