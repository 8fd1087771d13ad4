// A class's dispatch tables, and what its calls resolve to and select. The answers come from the linker itself.
#include <algorithm>
#include <set>
#include <stdexcept>

#include "runtime/records/constant_pool.h"
#include "runtime/records/names.h"
#include "runtime/records/unicode.h"
#include "tools/report/receivers.h"
#include "tools/report/records.h"
#include "vm/bytecode/instruction.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/linker/finding.h"
#include "vm/linker/lookup.h"
#include "vm/linker/selection.h"
#include "vm/loader/loader.h"
#include "vm/loader/module.h"
#include "vm/loader/tables.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi::report {
namespace {

std::string take_error(Thread& thread) {
  Object* error = take_exception(thread);
  Object* message = jdk::throwable.detail_message.get(error);
  return error->klass->java_name() + (message != nullptr ? ": " + to_utf8(message) : "");
}

Class* find_linked(Thread& thread, const std::string& name) {
  Loader& loader = Loader::of(call_java(thread, jdk::class_loader.get_system_class_loader.get()).as_ref);
  Class* klass = find_class(thread, loader, slashed(to_modified_utf8(name)));
  return klass != nullptr && link_class(thread, *klass) ? klass : nullptr;
}

Class& require_linked(Thread& thread, const std::string& name) {
  Class* klass = find_linked(thread, name);
  if (klass == nullptr) throw std::runtime_error("cannot load " + name + ": " + take_error(thread));
  return *klass;
}

// The class, its superclasses, then the interfaces of them all.
std::vector<Class*> supertypes_of(Class& klass) {
  std::vector<Class*> types;
  for (Class* type = &klass; type != nullptr; type = type->super) types.push_back(type);
  for (size_t i = 0; i < types.size(); ++i) {
    for (Class* interface : types[i]->interfaces) {
      if (std::ranges::count(types, interface) == 0) types.push_back(interface);
    }
  }
  return types;
}

MethodName name_of(const Method& method) {
  return {method.holder->java_name(), to_utf8(method.name), to_utf8(method.descriptor)};
}

bool is_bridge(const Method& method) { return (method.access & kAccBridge) != 0; }

// The default method that a class gets by implementing these interfaces and no more, or null.
Method* default_method_of(const std::vector<Class*>& interfaces, const Method& resolved) {
  std::set<Method*> declared;
  for (Class* interface : interfaces) {
    for (Class* type : supertypes_of(*interface)) {
      Method* method = type->declared_method(resolved.name, resolved.descriptor);
      if (type->is_interface() && method != nullptr && is_virtual(*method)) declared.insert(method);
    }
  }
  std::vector<Method*> defaults;
  std::ranges::copy_if(declared, std::back_inserter(defaults), [&](const Method* method) {
    auto overrides = [&](const Method* other) {
      return other != method && other->holder->is_subtype_of(*method->holder);
    };
    return !method->is_abstract() && std::ranges::none_of(declared, overrides);
  });
  return defaults.size() == 1 ? defaults[0] : nullptr;
}

// What the call in a bridge method resolves to, or null.
const CallTarget* bridged_call(Thread& thread, Method& method) {
  if (!is_bridge(method)) return nullptr;
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    if (!is_invoke(instruction.opcode) || instruction.opcode == Opcode::kInvokedynamic) continue;
    // Some compilers' bridges first unbox an argument.
    if (method.pool().member(instruction.operand).name != method.name) continue;
    const CallTarget* target = resolve_call(thread, method, instruction.bci);
    take_exception(thread);
    return target;
  }
  return nullptr;
}

// If the method is a bridge, those that it passes the call on to. `select` gives what a virtual call finds in the
// receiver, or null.
template <typename Select>
std::vector<MethodName> follow_bridges(Thread& thread, Method& first, Select select) {
  std::vector<MethodName> forwards;
  std::set<const Method*> seen{&first};
  for (Method* method = &first; const CallTarget* target = bridged_call(thread, *method);) {
    Method* selected = target->binding == Binding::kDirect ? nullptr : select(*target->method);
    method = selected != nullptr ? selected : target->method;
    if (!seen.insert(method).second) break;
    forwards.push_back(name_of(*method));
  }
  return forwards;
}

// What an instance of the class, or of one that only implements the interface, has for a method. It may be abstract.
Method* find_in(Class& type, Method& resolved) {
  return type.is_interface() ? default_method_of({&type}, resolved) : search_hierarchy(resolved, type);
}

std::vector<MethodName> forwards_of(Thread& thread, Method& method, Class& receiver) {
  return follow_bridges(thread, method, [&](Method& resolved) { return find_in(receiver, resolved); });
}

Lookup look_up(Thread& thread, const CallTarget& target, Class& receiver) {
  Lookup lookup;
  lookup.klass = receiver.java_name();
  Method* selected = select_method(thread, target, receiver);
  if (selected == nullptr) {
    lookup.error = take_error(thread);
  } else {
    lookup.owner = selected->holder->java_name();
    lookup.forwards = forwards_of(thread, *selected, receiver);
  }
  for (Class* klass = &receiver; klass != nullptr; klass = klass->super) {
    lookup.path.push_back(klass->java_name());
    if (selected != nullptr && klass == selected->holder) return lookup;
  }
  if (selected != nullptr) lookup.path.push_back(selected->holder->java_name());
  return lookup;
}

// JVMS 5.4.6 for the class that the lambda would have: it extends Object, and declares the lambda's methods.
Lookup look_up(Thread& thread, const CallTarget& target, const Lambda& lambda) {
  auto is_declared = [&](const Method& method) {
    return method.name == lambda.name && std::ranges::count(lambda.descriptors, method.descriptor) != 0;
  };
  auto select = [&](Method& resolved) {
    if (is_declared(resolved)) return lambda.implementation;
    Method* inherited = search_hierarchy(resolved, jdk::object.get());
    return inherited != nullptr ? inherited : default_method_of(lambda.interfaces, resolved);
  };
  Lookup lookup;
  lookup.klass = lambda.maker->holder->java_name() + "$$Lambda";
  Place place = place_of(*lambda.maker, lambda.bci);
  lookup.made_at = place.line < 0 || place.file.empty() ? place.klass + "." + place.method
                                                        : place.file + ":" + std::to_string(place.line);
  lookup.path = {lookup.klass};
  if (is_declared(*target.method)) {
    lookup.owner = lookup.klass;
    lookup.forwards = {name_of(*lambda.implementation)};
    return lookup;
  }
  lookup.path.push_back(jdk::object.get().java_name());
  if (Method* selected = select(*target.method)) {
    lookup.owner = selected->holder->java_name();
    lookup.forwards = follow_bridges(thread, *selected, select);
    if (selected->holder->is_interface()) lookup.path.push_back(lookup.owner);
  } else {
    lookup.error = "java.lang.AbstractMethodError: " + source_signature(*target.method);
  }
  return lookup;
}

Slot slot_of(Thread& thread, Class& klass, size_t index) {
  Method& method = *klass.vtable_methods[index];
  const Method* parents = klass.super != nullptr && index < klass.super->vtable_methods.size()
                              ? klass.super->vtable_methods[index].get()
                              : nullptr;
  return {.index = static_cast<int>(index),
          .offset = static_cast<int>(kVtableOffset + index * sizeof(uint64_t)),
          .name = to_utf8(method.name),
          .descriptor = to_utf8(method.descriptor),
          .owner = method.holder->java_name(),
          .parent_owner = parents != nullptr ? parents->holder->java_name() : "",
          .origin = parents == nullptr   ? "new"
                    : parents == &method ? "inherited"
                                         : "overrides",
          .abstract = method.is_abstract(),
          .forwards = forwards_of(thread, method, klass)};
}

InterfaceEntry interface_entry(Thread& thread, Class& klass, Method& method) {
  CallTarget target = make_call_target(*method.holder, method, InvokeKind::kInterface);
  Lookup lookup;
  if (!klass.is_interface()) {
    lookup = look_up(thread, target, klass);
    // An abstract class may leave a method to its subclasses.
    if (klass.is_abstract()) lookup.error.clear();
  } else if (Method* inherited = find_in(klass, method)) {
    lookup.owner = inherited->holder->java_name();
    lookup.forwards = forwards_of(thread, *inherited, klass);
  }
  return {.interface = method.holder->java_name(),
          .name = to_utf8(method.name),
          .descriptor = to_utf8(method.descriptor),
          .home_slot = static_cast<int>(intern_selector(*method.holder, method).home_slot),
          .owner = lookup.owner,
          .error = lookup.error,
          .forwards = lookup.forwards};
}

const char* why_no_slot(const Method& method) {
  if (method.is_constructor()) return "a constructor is not inherited";
  if (method.is_static()) return "a static method has no receiver";
  if (method.is_private()) return "a private method cannot be overridden";
  if (method.holder->is_interface()) return "an interface's method is in the interface table";
  return method.is_final() ? "a final method cannot be overridden" : "a final class has no subclasses";
}

std::string_view parameters_of(std::string_view descriptor) { return descriptor.substr(0, descriptor.find(')')); }

// The other methods that the source could have meant. One that a bridge overrides is no method of its own there.
std::vector<std::string> rivals_of(Thread& thread, Class& named, const Method& chosen) {
  std::set<std::string_view> seen{parameters_of(chosen.descriptor)};
  std::vector<std::string> rivals;
  for (Class* type : supertypes_of(named)) {
    for (Method& method : type->methods) {
      bool is_inherited =
          !method.is_constructor() && !method.is_private() && !(method.is_static() && type->is_interface());
      if (method.name != chosen.name || (type != &named && !is_inherited)) continue;
      std::string_view parameters = parameters_of(method.descriptor);
      if (const CallTarget* bridged = bridged_call(thread, method)) {
        if (parameters_of(bridged->method->descriptor) != parameters) seen.insert(parameters);
      } else if ((method.access & kAccSynthetic) == 0 && seen.insert(parameters).second) {
        rivals.push_back(to_utf8(method.descriptor));
      }
    }
  }
  return rivals;
}

void add_binding(Thread& thread, Call& call, const CallTarget& target, const Receivers& receivers) {
  call.owner = target.method->holder->java_name();
  if (target.named != nullptr && !call.in_bridge) call.rivals = rivals_of(thread, *target.named, *target.method);
  if (target.binding == Binding::kDirect) {
    bool is_super_call = call.instruction == info(Opcode::kInvokespecial).name && !target.method->is_constructor() &&
                         !target.method->is_private();
    call.why = is_super_call ? "a super call names its target" : why_no_slot(*target.method);
    call.forwards = forwards_of(thread, *target.method, *target.method->holder);
    return;
  }

  bool uses_vtable = target.binding == Binding::kVtable;
  call.bound_by = "receiver";
  call.table = uses_vtable ? "vtable" : "interface";
  call.slot = uses_vtable ? target.method->vtable_index : static_cast<int>(target.selector->home_slot);
  for (Class* klass : receivers.classes_of(*target.named)) call.receivers.push_back(look_up(thread, target, *klass));
  for (const Lambda* lambda : receivers.lambdas_of(*target.named))
    call.receivers.push_back(look_up(thread, target, *lambda));
}

Call call_at(Thread& thread, Method& caller, const Instruction& instruction, const Receivers& receivers) {
  const ConstantPool& pool = caller.pool();
  Call call;
  static_cast<Place&>(call) = place_of(caller, instruction.bci);
  call.instruction = info(instruction.opcode).name;
  call.in_bridge = is_bridge(caller);
  call.pool_index = instruction.operand;
  call.named_method = to_utf8(pool.member(call.pool_index).name);
  call.named_descriptor = to_utf8(pool.member(call.pool_index).descriptor);
  // Linking it would run its bootstrap method, which may be the user's.
  call.bound_by = "bootstrap";
  if (instruction.opcode == Opcode::kInvokedynamic) return call;

  call.bound_by = "resolution";
  call.named_class = to_utf8(dotted(pool.member_class_name(call.pool_index)));
  if (const CallTarget* target = resolve_call(thread, caller, instruction.bci)) {
    add_binding(thread, call, *target, receivers);
  } else {
    call.error = take_error(thread);
  }
  return call;
}

}  // namespace

ClassTables inspect_tables(Thread& thread, const std::string& class_name) {
  Class& klass = require_linked(thread, class_name);
  ClassTables tables;
  tables.klass = klass.java_name();
  if (klass.super != nullptr) tables.parent = klass.super->java_name();
  for (size_t index = 0; index < klass.vtable_methods.size(); ++index)
    tables.slots.push_back(slot_of(thread, klass, index));
  for (Class* type : supertypes_of(klass)) {
    for (Method& method : type->methods) {
      if (type->is_interface() && !method.is_static() && !method.is_private()) {
        tables.interface_table.push_back(interface_entry(thread, klass, method));
      }
    }
  }
  for (Method& method : klass.methods) {
    if (method.vtable_index != kNoSlot) continue;
    tables.no_slot.push_back(
        {to_utf8(method.name), to_utf8(method.descriptor), why_no_slot(method), forwards_of(thread, method, klass)});
  }
  return tables;
}

std::vector<Call> inspect_calls(Thread& thread, const std::string& class_name,
                                const std::vector<std::string>& program) {
  Class& klass = require_linked(thread, class_name);
  // A class that cannot be linked has no instances.
  std::vector<Class*> usable;
  for (const std::string& name : program) {
    if (Class* own = find_linked(thread, name)) usable.push_back(own);
    take_exception(thread);
  }
  if (std::ranges::count(usable, &klass) == 0) usable.push_back(&klass);
  Receivers receivers(thread, usable);
  std::vector<Call> calls;
  for (Method& method : klass.methods) {
    for (const Instruction& instruction : Instructions(method.bytecode)) {
      if (is_invoke(instruction.opcode)) calls.push_back(call_at(thread, method, instruction, receivers));
    }
  }
  return calls;
}

}  // namespace demi::report
