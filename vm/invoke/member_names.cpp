// The natives of MethodHandleNatives: resolving a MemberName to a field or a method, and changing a call site.
#include <string>

#include "runtime/records/constant_pool.h"
#include "runtime/records/names.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"
#include "vm/invoke/upcalls.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/constraints.h"
#include "vm/linker/lookup.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

// MemberName.flags holds these, the modifiers, and a HandleKind.
constexpr int32_t kIsMethod = 0x10000;
constexpr int32_t kIsConstructor = 0x20000;
constexpr int32_t kIsField = 0x40000;
constexpr int32_t kIsTrustedFinal = 0x200000;
constexpr int kKindShift = 24;
constexpr int32_t kKindMask = 0xF;
// The mode of MethodHandles.publicLookup().
constexpr int32_t kUnconditional = 0x20;

HandleKind kind_of(Object* member) {
  return static_cast<HandleKind>(jdk::member_name.flags.get(member) >> kKindShift & kKindMask);
}

void describe(Object* member, Class& holder, int32_t flags, HandleKind kind) {
  jdk::member_name.clazz.set(member, holder.mirror);
  jdk::member_name.flags.set(member, flags | static_cast<int32_t>(kind) << kKindShift);
}

void name_field(Object* member, const Field& field, bool is_write) {
  HandleKind read = field.is_static() ? HandleKind::kGetStatic : HandleKind::kGetField;
  HandleKind write = field.is_static() ? HandleKind::kPutStatic : HandleKind::kPutField;
  describe(member, *field.holder, field.access | kIsField | (field.has(kTrustedFinal) ? kIsTrustedFinal : 0),
           is_write ? write : read);
  jdk::member_name.vmindex.set(member, field.offset);
}

// To the library, an interface's method that is reached through a class is a virtual method of that class.
void name_target(Object* member, const CallTarget& target) {
  Method& method = *target.method;
  Class* holder = method.holder;
  HandleKind kind = method.is_static() ? HandleKind::kInvokeStatic : HandleKind::kInvokeSpecial;
  if (target.binding != Binding::kDirect) kind = HandleKind::kInvokeVirtual;
  if (target.binding == Binding::kInterface) {
    if (target.named->is_interface()) {
      kind = HandleKind::kInvokeInterface;
    } else {
      holder = target.named;
    }
  }
  int32_t flags = method.access | (method.is_constructor() ? kIsConstructor : kIsMethod);
  describe(member, *holder, flags | (method.has(kCallerSensitive) ? kIsCallerSensitive : 0), kind);
  jdk::member_name.vmtarget.set(member, &method);
  jdk::member_name.vmindex.set(member, low_address(target.selector));
}

// Of a MethodType, a Class, or a String that is one already.
std::string descriptor_of_type(Object* type) {
  if (jdk::string.is(*type->klass)) return to_modified_utf8(type);
  if (jdk::klass.is(*type->klass)) return descriptor_of(class_of_mirror(type));
  std::string descriptor = "(";
  Array* parameters = as_array(jdk::method_type.ptypes.get(type));
  for (int32_t index = 0; index < parameters->length; ++index) {
    descriptor += descriptor_of(class_of_mirror(parameters->get(index)));
  }
  return descriptor + ")" + descriptor_of(class_of_mirror(jdk::method_type.rtype.get(type)));
}

void resolve_method(Thread& thread, Handle member, const MemberReference& reference) {
  InvokeKind kind = invoke_kind(kind_of(member.get()));
  Method* method = link_method(thread, reference, kind);
  if (method != nullptr && is_signature_polymorphic(*method)) method = linker_method(*method, reference.descriptor);
  if (method != nullptr) return name_target(member.get(), make_call_target(reference.named, *method, kind));
  if (!thread.has_exception()) throw_new(thread, jdk::no_such_method_error, "method resolution failed");
}

// The library checks access to a field itself, and that the holder agrees on the classes in the member's type.
Object* resolve(Thread& thread, Handle member, Class* caller, int32_t lookup_mode, bool is_speculative) {
  if (jdk::member_name.vmtarget.get(member.get()) != nullptr) return member.get();
  // A public lookup serves every loader, so it must not bind its class's loader to any.
  if ((lookup_mode & kUnconditional) != 0) caller = nullptr;
  Class& given = class_of_mirror(jdk::member_name.clazz.get(member.get()));
  Class& named = given.is_array() ? jdk::object.get() : given;
  std::string name = to_modified_utf8(jdk::member_name.name.get(member.get()));
  std::string descriptor = descriptor_of_type(jdk::member_name.type.get(member.get()));
  HandleKind kind = kind_of(member.get());
  if (named.is_primitive() || name == "<clinit>") {
    throw_new(thread, kind < HandleKind::kInvokeVirtual ? jdk::no_such_field_error : jdk::no_such_method_error, name);
  } else if (!link_class(thread, named)) {
    return nullptr;
  } else if (kind >= HandleKind::kInvokeVirtual) {
    resolve_method(thread, member, {caller, named, name, descriptor});
  } else if (const Field* field = link_field(thread, {nullptr, named, name, descriptor})) {
    if (caller == nullptr || constrain_loaders(thread, *caller, *field, "resolving field"))
      name_field(member.get(), *field, kind >= HandleKind::kPutField);
  }
  if (!thread.has_exception()) return member.get();
  if (is_speculative) take_exception(thread);
  return nullptr;
}

void init(Thread& thread, Handle member, Object* reflected) {
  if (jdk::reflect_field.is(*reflected->klass)) {
    return name_field(member.get(), field_of_reflected(reflected), false);
  }
  Method& method = method_of_reflected(reflected);
  if (is_signature_polymorphic(method) || !link_class(thread, *method.holder)) return;
  InvokeKind kind = method.is_static() || method.is_constructor() ? InvokeKind::kSpecial : InvokeKind::kVirtual;
  name_target(member.get(), make_call_target(*method.holder, method, kind));
}

// Only the MemberName of a stack frame lacks its name and type.
void expand(Thread& thread, Handle member) {
  const Method* method = jdk::member_name.vmtarget.get(member.get());
  if (method == nullptr) return;
  for (auto [field, text] :
       {std::pair(&jdk::member_name.name, method->name), std::pair(&jdk::member_name.type, method->descriptor)}) {
    if (field->get(member.get()) != nullptr) continue;
    Object* string = intern(thread, text);
    field->set(member.get(), string);
  }
}

int64_t field_offset(Object* member) { return jdk::member_name.vmindex.get(member); }
Object* static_field_base(Object* member) { return jdk::member_name.clazz.get(member); }

// For the library's assertions: an index, which is negative if nothing is dispatched, and what it belongs to.
Array* vm_info(Thread& thread, Handle member) {
  HandleKind kind = kind_of(member.get());
  bool is_direct = kind >= HandleKind::kInvokeStatic && kind != HandleKind::kInvokeInterface;
  Handle index = new_handle(thread, box(thread, Type::kLong, is_direct ? -1 : field_offset(member.get())));
  Array* info = new_array(thread, array_class_of(jdk::object.get()), 2);
  if (info == nullptr) return nullptr;
  info->set(0, index.get());
  info->set(1, kind < HandleKind::kInvokeVirtual ? jdk::member_name.clazz.get(member.get()) : member.get());
  return info;
}

// Nothing to invalidate: code reads the target of a mutable site at each call, if only to test its guess.
void set_target(Object* site, Object* target) {
  int32_t guesses = jdk::call_site.guesses.get(site);
  if (jdk::call_site.target.get(site) != target) jdk::call_site.guesses.set(site, guesses + guesses % 2);
  jdk::call_site.target.set(site, target);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

constexpr BuiltinMethod kMethods[] = {
    builtin<do_nothing>("registerNatives"),
    builtin<do_nothing>("clearCallSiteContext").in(until(17)),
    builtin<do_nothing>("getNamedCon"),
    builtin<resolve>("resolve"),
    builtin<init>("init"),
    builtin<expand>("expand"),
    builtin<field_offset>("objectFieldOffset"),
    builtin<field_offset>("staticFieldOffset"),
    builtin<static_field_base>("staticFieldBase"),
    builtin<vm_info>("getMemberVMInfo"),
    builtin<set_target>("setCallSiteTargetNormal"),
    builtin<set_target>("setCallSiteTargetVolatile"),
};
const BuiltinTable kTable(jdk::method_handle_natives, kMethods);

}  // namespace

void name_method(Object* member, Method& method) { name_target(member, {.method = &method}); }

}  // namespace demi
