// The searches and checks of field and method resolution (JVMS 5.4.3.2 to 5.4.3.4).
#include "vm/linker/lookup.h"

#include <algorithm>

#include "runtime/records/names.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/constraints.h"
#include "vm/linker/errors.h"
#include "vm/upward.h"

namespace demi {
namespace {

// `seen` keeps a lattice of interfaces from being walked path by path.
Field* lookup_in_interfaces(const Class& klass, std::string_view name, std::string_view descriptor,
                            std::vector<const Class*>& seen) {
  for (const Class* interface : klass.interfaces) {
    if (std::ranges::find(seen, interface) != seen.end()) continue;
    seen.push_back(interface);
    if (Field* field = interface->declared_field(name, descriptor)) return field;
    if (Field* field = lookup_in_interfaces(*interface, name, descriptor, seen)) return field;
  }
  return nullptr;
}

bool check_static(Thread& thread, const MemberReference& reference, const Method& method, InvokeKind kind) {
  if (method.is_static() == (kind == InvokeKind::kStatic)) return true;
  std::string_view expected = kind == InvokeKind::kVirtual ? "Expecting non-static" : "Expected instance not static";
  return fail(thread, jdk::incompatible_class_change_error,
              {method.is_static() ? expected : "Expected static", " method '",
               source_signature(reference.named, method.name, method.descriptor), "'"});
}

// The native of MethodHandle or VarHandle that takes any descriptor under that name (JVMS 2.9.3), or null.
Method* signature_polymorphic_method(const Class& klass, std::string_view name) {
  if (!jdk::method_handle.is(klass) && !jdk::var_handle.is(klass)) return nullptr;
  auto found = std::ranges::find(klass.methods, name, &Method::name);
  return found != klass.methods.end() && is_signature_polymorphic(*found) ? &*found : nullptr;
}

}  // namespace

Field* lookup_field(const Class& named, std::string_view name, std::string_view descriptor) {
  std::vector<const Class*> seen;
  for (const Class* klass = &named; klass != nullptr; klass = klass->super) {
    Field* field = klass->declared_field(name, descriptor);
    if (field == nullptr) field = lookup_in_interfaces(*klass, name, descriptor, seen);
    if (field != nullptr && !field->has(kInjected)) return field;
  }
  return nullptr;
}

Method* lookup_method(const Class& named, std::string_view name, std::string_view descriptor) {
  for (const Class* klass = &named; klass != nullptr; klass = klass->super) {
    Method* method = klass->declared_method(name, descriptor);
    if (method == nullptr) method = signature_polymorphic_method(*klass, name);
    // An interface has only the public methods of Object.
    if (method != nullptr && (klass == &named || !named.is_interface() || method->is_public())) return method;
  }
  std::vector<Method*> candidates = maximally_specific_methods(named, name, descriptor);
  auto concrete = std::ranges::find(candidates, false, &Method::is_abstract);
  if (concrete != candidates.end()) return *concrete;
  return candidates.empty() ? nullptr : candidates.front();
}

std::vector<Method*> maximally_specific_methods(const Class& klass, std::string_view name,
                                                std::string_view descriptor) {
  std::vector<Method*> found;
  for (const Class* super : klass.hashed_supers) {
    Method* method = super->is_interface() && super != &klass ? super->declared_method(name, descriptor) : nullptr;
    if (method == nullptr || method->is_static() || method->is_private()) continue;
    if (std::ranges::any_of(found, [&](Method* other) { return other->holder->is_subtype_of(*super); })) continue;
    std::erase_if(found, [&](Method* other) { return super->is_subtype_of(*other->holder); });
    found.push_back(method);
  }
  return found;
}

Field* link_field(Thread& thread, const MemberReference& reference) {
  Field* field = lookup_field(reference.named, reference.name, reference.descriptor);
  if (field == nullptr) {
    if (!library_release.describes_missing_fields) return fail(thread, jdk::no_such_field_error, {reference.name});
    return fail(thread, jdk::no_such_field_error,
                {"Class ", reference.named.java_name(), " does not have member field '",
                 source_type(reference.descriptor), " ", reference.name, "'"});
  }
  if (reference.user == nullptr) return field;
  bool is_allowed = check_field_access(thread, *reference.user, reference.named, *field) &&
                    constrain_loaders(thread, *reference.user, *field, "resolving field");
  return is_allowed ? field : nullptr;
}

bool check_named_kind(Thread& thread, const Class& named, bool wants_interface) {
  if (named.is_interface() == wants_interface) return true;
  return fail(thread, jdk::incompatible_class_change_error,
              {"Found ", wants_interface ? "class " : "interface ", named.java_name(), ", but ",
               wants_interface ? "interface" : "class", " was expected"});
}

Method* link_method(Thread& thread, const MemberReference& reference, InvokeKind kind) {
  Class& named = reference.named;
  bool is_dispatched = kind == InvokeKind::kVirtual || kind == InvokeKind::kInterface;
  if (is_dispatched && !check_named_kind(thread, named, kind == InvokeKind::kInterface)) return nullptr;
  Method* method = lookup_method(named, reference.name, reference.descriptor);
  if (method == nullptr || (method->is_constructor() && method->holder != &named)) {
    return fail(thread, jdk::no_such_method_error,
                {"'", source_signature(named, reference.name, reference.descriptor), "'"});
  }
  if (reference.user != nullptr && (!check_method_access(thread, *reference.user, named, *method) ||
                                    !constrain_loaders(thread, *reference.user, *method, "resolving method"))) {
    return nullptr;
  }
  if (!check_static(thread, reference, *method, kind)) return nullptr;
  // The compiler may read the bytecode of any resolved method, so it must have been verified.
  return link_class(thread, *method->holder) ? method : nullptr;
}

bool is_signature_polymorphic(const Method& method) {
  return method.is_native() && (method.access & kAccVarargs) != 0 &&
         (jdk::method_handle.is(*method.holder) || jdk::var_handle.is(*method.holder));
}

}  // namespace demi
