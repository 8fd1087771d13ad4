#include "vm/invoke/linkers.h"

#include <algorithm>
#include <map>
#include <string>

#include "runtime/base/locks.h"
#include "runtime/code/entry_points.h"
#include "runtime/records/arena.h"
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/upcalls.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

constexpr std::pair<const KnownMethod*, Linker> kLinkers[] = {
    {&jdk::method_handle.invoke_basic, Linker::kInvokeBasic},
    {&jdk::method_handle.link_to_static, Linker::kToStatic},
    {&jdk::method_handle.link_to_special, Linker::kToSpecial},
    {&jdk::method_handle.link_to_virtual, Linker::kToVirtual},
    {&jdk::method_handle.link_to_interface, Linker::kToInterface},
    // This one jumps to no method, and is a builtin.
    {&jdk::method_handle.link_to_native, Linker::kNone},
};

std::string erase(std::string_view descriptor) {
  std::string erased = "(";
  auto add = [&](Type type, std::string_view /*descriptor*/) {
    erased +=
        type == Type::kRef ? std::string(jdk::kObjectDescriptor) : std::string(1, static_cast<char>(stack_type(type)));
  };
  for_each_parameter(descriptor, add);
  erased += ')';
  add(type_of_letter(result_descriptor(descriptor)[0]), {});
  return erased;
}

Method* new_linker(const Method& declared, Linker linker, std::string_view descriptor) {
  auto* method = Arena::permanent().make<Method>();
  static_cast<Member&>(*method) = declared;
  method->descriptor = descriptor;
  method->access &= ~kAccVarargs;
  method->traits |= kHiddenFrame;
  method->linker = linker;
  method->argument_slots = static_cast<uint16_t>(parameter_slots(descriptor) + (declared.is_static() ? 0 : 1));
  method->result_type = type_of_letter(result_descriptor(descriptor)[0]);
  return method;
}

}  // namespace

Method* linker_method(const Method& declared, std::string_view descriptor) {
  const auto* found = std::ranges::find_if(kLinkers, [&](const auto& row) { return row.first->is(declared); });
  if (found == std::end(kLinkers)) return nullptr;
  Linker linker = found->second;
  static Mutex lock{Rank::kLinkers};
  static auto& made = *new std::map<std::pair<Linker, std::string>, Method*>;
  std::lock_guard guard(lock);
  auto [place, is_new] = made.try_emplace({linker, erase(descriptor)});
  if (is_new) place->second = new_linker(declared, linker, place->first.second);
  return place->second;
}

Method& basic_target(Object* method_handle) {
  return member_target(jdk::lambda_form.vmentry.get(jdk::method_handle.form.get(method_handle)));
}
Method& member_target(Object* member_name) { return *jdk::member_name.vmtarget.get(member_name); }

CallTarget member_dispatch(Object* member_name) {
  Method& method = member_target(member_name);
  auto* selector = at_address<Selector>(jdk::member_name.vmindex.get(member_name));
  return {selector != nullptr ? Binding::kInterface : Binding::kVtable, &method, method.holder, selector};
}

Method* linker_target(Thread& thread, const Method& linker, const Value* arguments) {
  Object* member = arguments[linker.argument_slots - 1].as_ref;
  if (linker.linker == Linker::kToStatic) return &member_target(member);
  Object* receiver = arguments[0].as_ref;
  if (receiver == nullptr) return throw_null_pointer(thread);
  if (linker.linker == Linker::kInvokeBasic) return &basic_target(receiver);
  if (linker.linker == Linker::kToSpecial) return &member_target(member);
  return select_method(thread, member_dispatch(member), *receiver->klass);
}

}  // namespace demi
