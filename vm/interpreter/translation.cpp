// Preparing a method for the interpreter, and resolving what its instructions name.
#include "vm/interpreter/translation.h"

#include "runtime/records/arena.h"
#include "vm/bytecode/lock_analysis.h"
#include "vm/bytecode/subroutines.h"
#include "vm/compiler.h"
#include "vm/invoke/invoke.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"
#include "vm/objects/exceptions.h"
#include "vm/profile/profile.h"

namespace demi {
namespace {

// For an appendix, for swap's copy, or for the result that a void call ignores.
constexpr int kSpareSlots = 1;

Translation& new_translation(const Method& method) {
  auto& made = *Arena::of(&method).make<Translation>();
  made.entries =
      static_cast<std::atomic<uint32_t>*>(Arena::of(&method).allocate(sizeof(uint32_t) * method.bytecode.size()));
  made.has_subroutines = has_subroutines(method);
  made.notes_locks = !has_structured_locking(method);
  made.stack_base = method.max_locals * (made.has_subroutines ? 2 : 1);
  made.frame_slots = made.stack_base + method.max_stack + kSpareSlots;
  return made;
}

Translation& publish(Method& method, Translation* replaced, Translation& made) {
  return method.translation.compare_exchange_strong(replaced, &made) ? made : *replaced;
}

bool is_refused(Opcode opcode, const Class& named) {
  return opcode == Opcode::kNew && (named.is_abstract() || named.is_interface());
}

}  // namespace

Translation& Translation::prepare(Method& method) {
  const BuiltinMethod* builtin = find_builtin(method);
  if (builtin == nullptr && !method.bytecode.empty()) return publish(method, nullptr, new_translation(method));
  if (builtin != nullptr && builtin->is_shortcut) {
    Translation& made = new_translation(method);
    made.shortcut = builtin->function;
    return publish(method, nullptr, made);
  }
  auto& made = *Arena::of(&method).make<Translation>();
  made.frame_slots = method.argument_slots;
  if (builtin != nullptr)
    (builtin->plain != nullptr && !method.is_synchronized() ? made.leaf : made.builtin) = builtin->function;
  return publish(method, nullptr, made);
}

Translation& Translation::warm(Method& method) {
  Translation& cold = of(method);
  if (cold.is_warm) return cold;
  Translation& made = new_translation(method);
  made.is_warm = true;
  made.shortcut = cold.shortcut;
  if (the_compiler != nullptr) made.profile = &MethodProfile::of(method);
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    for_each_target(method.bytecode, instruction, [&](int target) { made.entries[target] = kWantedEntry; });
  }
  return publish(method, &cold, made);
}

bool is_entry_resolved(const Method& method, const Instruction& instruction) {
  Opcode opcode = instruction.opcode;
  if (opcode == Opcode::kLdc) return peek_constant(method.pool(), instruction.operand).has_value();
  if (is_field_access(opcode)) return resolved_field(method, instruction.operand, field_access(opcode)) != nullptr;
  if (is_invoke(opcode)) return resolved_call(method, instruction.bci) != nullptr;
  const Class* named = resolved_class(method.pool(), instruction.operand);
  return named != nullptr && !is_refused(opcode, *named);
}

int class_entry_of(const Method& method, const Instruction& instruction) {
  if (!names_pool_entry(instruction.opcode) || instruction.opcode == Opcode::kInvokedynamic) return 0;
  if (is_field_access(instruction.opcode) || is_invoke(instruction.opcode))
    return method.pool().first(instruction.operand);
  return method.pool().tag(instruction.operand) == Tag::kClass ? instruction.operand : 0;
}

bool resolve(Thread& thread, Method& method, const Instruction& instruction) {
  if (!names_pool_entry(instruction.opcode)) return true;
  Opcode opcode = instruction.opcode;
  if (opcode == Opcode::kLdc) {
    load_constant(thread, method, instruction.operand);
  } else if (is_field_access(opcode)) {
    resolve_field(thread, method, instruction.operand, field_access(opcode));
  } else if (is_invoke(opcode)) {
    resolve_call(thread, method, instruction.bci);
  } else {
    const Class* named = resolve_class(thread, method, instruction.operand);
    if (named != nullptr && is_refused(opcode, *named)) {
      throw_new(thread, jdk::instantiation_error, named->java_name());
    }
  }
  return !thread.has_exception();
}

}  // namespace demi
