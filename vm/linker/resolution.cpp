// Resolves entries of the constant pool, and keeps each answer in the entry.
#include "vm/linker/resolution.h"

#include "runtime/base/locks.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "vm/bytecode/opcodes.h"
#include "vm/classfile/descriptors.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/constraints.h"
#include "vm/linker/errors.h"
#include "vm/linker/finding.h"
#include "vm/linker/lookup.h"
#include "vm/loader/dormant.h"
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
  // For any but invokedynamic.
  CallSite(const ConstantPool& pool, int entry_index, Opcode invocation)
      : instruction(nullptr), opcode(invocation), index(entry_index), entry(pool.resolved(index)) {}

  bool is_dynamic() const { return opcode == Opcode::kInvokedynamic; }
  uintptr_t key() const {
    return is_dynamic() ? reinterpret_cast<uintptr_t>(instruction) : static_cast<uintptr_t>(opcode);
  }
  InvokeKind kind() const {
    static_assert(distance(Opcode::kInvokevirtual, Opcode::kInvokeinterface) ==
                  static_cast<int>(InvokeKind::kInterface));
    return static_cast<InvokeKind>(distance(Opcode::kInvokevirtual, opcode));
  }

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

const CallTarget* bind_call(Thread& thread, Class& user, Class& named, Method& resolved, const CallSite& site) {
  bool is_special = site.kind() == InvokeKind::kSpecial;
  Method* method = is_special ? select_special_method(thread, user, named, resolved) : &resolved;
  if (method == nullptr) return nullptr;
  CallTarget target = make_call_target(named, *method, site.kind());
  if (is_special && user.is_interface() && !method->is_constructor()) target.receiver_check = &user;
  return site.publish(target);
}

const CallTarget* resolve_method_call(Thread& thread, PoolUser caller, const CallSite& site) {
  auto& [user, pool] = caller;
  Class* named = resolve_class(thread, caller, pool.first(site.index));
  if (named == nullptr) return nullptr;
  if (const CallTarget* saved = site.find_in(site.entry)) {
    return link_class(thread, *saved->method->holder) ? saved : nullptr;
  }
  if (!check_named_kind(thread, *named, pool.tag(site.index) == Tag::kInterfaceMethodRef)) return nullptr;
  auto [name, descriptor] = pool.member(site.index);
  Method* method = link_method(thread, {&user, *named, name, descriptor}, site.kind());
  if (method == nullptr) return nullptr;
  if (!is_signature_polymorphic(*method)) return bind_call(thread, user, *named, *method, site);
  const CallTarget* adapter = link_polymorphic_call(thread, user, *method, descriptor);
  return adapter == nullptr ? nullptr : site.publish(*adapter);
}

// A nestmate's private member takes the nest's host, and one of another loader may take a constraint.
bool resolves_alone(const Class& user, const Member& member) {
  if (member.is_private() && member.holder != &user && !user.is_trusted) return false;
  bool is_alone = true;
  if (loader_kind(user) != loader_kind(*member.holder))
    for_each_class_name(member.descriptor, [&](std::string_view name) { is_alone &= is_reserved_name(name); });
  return is_alone;
}

bool is_member(Tag tag) { return tag == Tag::kFieldRef || tag == Tag::kMethodRef || tag == Tag::kInterfaceMethodRef; }

// If another class was presumed, so were the members.
void set_class_entry(const ConstantPool& pool, int index, Class& target) {
  static Mutex correction_lock{Rank::kFailures};
  auto is_wrong = [&] {
    uint32_t entry = pool.resolved(index);
    return (entry & kPresumed) != 0 && entry != low_address(&target) + kPresumed;
  };
  std::unique_lock guard(correction_lock, std::defer_lock);
  if (is_wrong()) guard.lock();
  for (int member = 1; member < pool.size() && is_wrong(); ++member) {
    if (is_member(pool.tag(member)) && pool.first(member) == index) pool.resolved(member) = 0;
  }
  pool.resolved(index).store(low_address(&target), std::memory_order_release);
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
  set_class_entry(user.pool, index, *target);
  return target;
}

Field* resolve_field(Thread& thread, Method& user, int index, FieldAccess access) {
  const ConstantPool& pool = user.pool();
  Class* named = resolve_class(thread, user, pool.first(index));
  if (named == nullptr) return nullptr;
  auto* field = resolved_entry<Field>(pool, index);
  if (field == nullptr) {
    auto [name, descriptor] = pool.member(index);
    field = link_field(thread, {user.holder, *named, name, descriptor});
    if (field == nullptr) return nullptr;
    pool.resolved(index) = low_address(field);
  }
  return suits(user, *field, access) ? field : refuse_field(thread, user, *field, access);
}

Field* resolved_field(const Method& user, int index, FieldAccess access) {
  const ConstantPool& pool = user.pool();
  if (resolved_class(pool, pool.first(index)) == nullptr) return nullptr;
  auto* field = resolved_entry<Field>(pool, index);
  return field != nullptr && suits(user, *field, access) ? field : nullptr;
}

void resolve_field_again(Class& user, int index) {
  const ConstantPool& pool = *user.pool;
  auto [name, descriptor] = pool.member(index);
  const Field& field = *lookup_field(*resolved_class(pool, pool.first(index)), name, descriptor);
  if (resolves_alone(user, field)) pool.resolved(index) = low_address(&field);
}

void resolve_call_again(Thread& thread, Class& user, int index, uint8_t opcode) {
  const ConstantPool& pool = *user.pool;
  auto [name, descriptor] = pool.member(index);
  Class& named = *resolved_class(pool, pool.first(index));
  Method& method = *lookup_method(named, name, descriptor);
  if (resolves_alone(user, method) && !is_signature_polymorphic(method))
    bind_call(thread, user, named, method, CallSite(pool, index, Opcode{opcode}));
}

uint8_t resolved_invocations(const ConstantPool& pool, int index) {
  uint8_t bits = 0;
  for (const auto* call = resolved_entry<const ResolvedCall>(pool, index); call != nullptr; call = call->next)
    bits |= 1 << distance(Opcode::kInvokevirtual, static_cast<Opcode>(call->key));
  return bits;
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
  if (const CallTarget* known = resolved_call(caller, bci)) return known;
  CallSite site(caller, bci);
  return site.is_dynamic() ? resolve_dynamic_call(thread, caller, bci, site)
                           : resolve_method_call(thread, caller, site);
}

const CallTarget* resolved_call(const Method& caller, int bci) {
  CallSite site(caller, bci);
  if (site.is_dynamic()) return site.find_in(site.entry);
  if (resolved_class(caller.pool(), caller.pool().first(site.index)) == nullptr) return nullptr;
  const CallTarget* target = site.find_in(site.entry);
  if (target == nullptr || is_loading_ahead) return target;
  // A saved entry may name a class that is not yet linked. A trusted one can wait until a call reaches it, which takes
  // its initialization or an instance.
  const Class& holder = *target->method->holder;
  return holder.is_trusted || holder.state != ClassState::kLoaded ? target : nullptr;
}

}  // namespace demi
