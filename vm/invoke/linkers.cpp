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
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

// In the order of Linker.
constexpr std::array<std::string_view, 6> kLinkerNames{
    "", "invokeBasic", "linkToStatic", "linkToSpecial", "linkToVirtual", "linkToInterface"};

std::string erase(std::string_view descriptor) {
  std::string erased = "(";
  auto add = [&](Type type, std::string_view /*descriptor*/) {
    erased += type == Type::kRef ? "Ljava/lang/Object;" : std::string(1, static_cast<char>(stack_type(type)));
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
  method->linker = linker;
  method->argument_slots = static_cast<uint16_t>(parameter_slots(descriptor) + (declared.is_static() ? 0 : 1));
  method->result_type = type_of_letter(result_descriptor(descriptor)[0]);
  return method;
}

}  // namespace

Method* linker_method(const Method& declared, std::string_view descriptor) {
  const auto* name = std::find(kLinkerNames.begin(), kLinkerNames.end(), declared.name);
  if (name == kLinkerNames.end()) return nullptr;
  auto linker = static_cast<Linker>(name - kLinkerNames.begin());
  static Mutex lock{Rank::kLinkers};
  static auto& made = *new std::map<std::pair<Linker, std::string>, Method*>;
  std::lock_guard guard(lock);
  auto [place, is_new] = made.try_emplace({linker, erase(descriptor)});
  if (is_new) place->second = new_linker(declared, linker, place->first.second);
  return place->second;
}

Method& basic_target(Object* method_handle) { return member_target(form_entry.get(handle_form.get(method_handle))); }
Method& member_target(Object* member_name) { return *member_vmtarget.get(member_name); }

CallTarget member_dispatch(Object* member_name) {
  Method& method = member_target(member_name);
  auto* selector = at_address<Selector>(member_vmindex.get(member_name));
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
