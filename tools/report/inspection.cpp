// A class's dispatch tables, and what its calls resolve to and select. The answers come from the linker itself.
#include <algorithm>
#include <set>
#include <stdexcept>

#include "runtime/records/constant_pool.h"
#include "runtime/records/names.h"
#include "runtime/records/unicode.h"
#include "tools/report/records.h"
#include "vm/bytecode/instruction.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/linker/finding.h"
#include "vm/loader/loader.h"
#include "vm/loader/module.h"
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

Lookup look_up(Thread& thread, const CallTarget& target, Class& receiver) {
  Lookup lookup;
  lookup.klass = receiver.java_name();
  Method* selected = select_method(thread, target, receiver);
  if (selected == nullptr) {
    lookup.error = take_error(thread);
  } else if (selected->is_abstract()) {
    lookup.error = "java.lang.AbstractMethodError: " + source_signature(*selected);
  } else {
    lookup.owner = selected->holder->java_name();
  }
  for (Class* klass = &receiver; klass != nullptr; klass = klass->super) {
    lookup.path.push_back(klass->java_name());
    if (selected != nullptr && klass == selected->holder) return lookup;
  }
  if (selected != nullptr) lookup.path.push_back(selected->holder->java_name());
  return lookup;
}

Slot slot_of(const Class& klass, size_t index) {
  const Method& method = *klass.vtable_methods[index];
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
          .abstract = method.is_abstract()};
}

InterfaceEntry interface_entry(Thread& thread, Class& klass, Method& method) {
  CallTarget target = make_call_target(*method.holder, method, InvokeKind::kInterface);
  Lookup lookup = klass.is_interface() ? Lookup() : look_up(thread, target, klass);
  // An abstract class may leave a method to its subclasses.
  if (klass.is_abstract()) lookup.error.clear();
  return {.interface = method.holder->java_name(),
          .name = to_utf8(method.name),
          .descriptor = to_utf8(method.descriptor),
          .home_slot = static_cast<int>(intern_selector(*method.holder, method).home_slot),
          .owner = lookup.owner,
          .error = lookup.error};
}

const char* why_no_slot(const Method& method) {
  if (method.is_constructor()) return "a constructor is not inherited";
  if (method.is_static()) return "a static method has no receiver";
  if (method.is_private()) return "a private method cannot be overridden";
  if (method.holder->is_interface()) return "an interface's method is in the interface table";
  return method.is_final() ? "a final method cannot be overridden" : "a final class has no subclasses";
}

std::string_view parameters_of(std::string_view descriptor) { return descriptor.substr(0, descriptor.find(')')); }

std::vector<std::string> rivals_of(Class& named, const Method& chosen) {
  std::set<std::string_view> seen{parameters_of(chosen.descriptor)};
  std::vector<std::string> rivals;
  for (Class* type : supertypes_of(named)) {
    for (const Method& method : type->methods) {
      bool is_inherited = !method.is_constructor() && !method.is_private();
      if (method.name != chosen.name || (method.access & kAccSynthetic) != 0 || (type != &named && !is_inherited))
        continue;
      if (seen.insert(parameters_of(method.descriptor)).second) rivals.push_back(to_utf8(method.descriptor));
    }
  }
  return rivals;
}

void add_binding(Thread& thread, Call& call, const CallTarget& target, std::vector<Class*> receivers) {
  call.owner = target.method->holder->java_name();
  if (target.named != nullptr) call.rivals = rivals_of(*target.named, *target.method);
  if (target.binding == Binding::kDirect) {
    bool is_super_call = call.instruction == info(Opcode::kInvokespecial).name && !target.method->is_constructor() &&
                         !target.method->is_private();
    call.why = is_super_call ? "a super call names its target" : why_no_slot(*target.method);
    return;
  }

  bool uses_vtable = target.binding == Binding::kVtable;
  call.bound_by = "receiver";
  call.table = uses_vtable ? "vtable" : "interface";
  call.slot = uses_vtable ? target.method->vtable_index : static_cast<int>(target.selector->home_slot);
  std::erase(receivers, target.named);
  receivers.insert(receivers.begin(), target.named);
  for (Class* receiver : receivers) {
    bool has_instances = !receiver->is_abstract() || receiver->is_array();
    if (has_instances && receiver->is_subtype_of(*target.named))
      call.receivers.push_back(look_up(thread, target, *receiver));
  }
}

Call call_at(Thread& thread, Method& caller, const Instruction& instruction, const std::vector<Class*>& receivers) {
  const ConstantPool& pool = *caller.holder->pool;
  Call call;
  static_cast<Place&>(call) = place_of(caller, instruction.bci);
  call.instruction = info(instruction.opcode).name;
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
  for (size_t index = 0; index < klass.vtable_methods.size(); ++index) tables.slots.push_back(slot_of(klass, index));
  for (Class* type : supertypes_of(klass)) {
    for (Method& method : type->methods) {
      if (type->is_interface() && !method.is_static() && !method.is_private()) {
        tables.interface_table.push_back(interface_entry(thread, klass, method));
      }
    }
  }
  for (const Method& method : klass.methods) {
    if (method.vtable_index == kNoSlot)
      tables.no_slot.push_back({to_utf8(method.name), to_utf8(method.descriptor), why_no_slot(method)});
  }
  return tables;
}

std::vector<Call> inspect_calls(Thread& thread, const std::string& class_name,
                                const std::vector<std::string>& receivers) {
  Class& klass = require_linked(thread, class_name);
  // A class that cannot be linked has no instances.
  std::vector<Class*> usable;
  for (const std::string& name : receivers) {
    if (Class* receiver = find_linked(thread, name)) usable.push_back(receiver);
    take_exception(thread);
  }
  std::vector<Call> calls;
  for (Method& method : klass.methods) {
    for (const Instruction& instruction : Instructions(method.bytecode)) {
      if (is_invoke(instruction.opcode)) calls.push_back(call_at(thread, method, instruction, usable));
    }
  }
  return calls;
}

}  // namespace demi::report
