// What an instruction of verified code does to the operand stack, once its operand has filled in the table's stars.
#pragma once

#include "runtime/records/class.h"
#include "vm/bytecode/instruction.h"

namespace demi {

struct StackEffect {
  // In slots.
  int popped;
  // As the stack holds it, or kVoid. For a shuffle it is kVoid: see the table.
  Type pushed;
};
StackEffect stack_effect(const Method& method, const Instruction& instruction);

// Applies it to a model of the stack, with an element for each slot. `make(Type)` gives a new one; the second slot of a
// long or a double is kVoid.
template <typename Stack, typename Make>
void apply_to_stack(const Method& method, const Instruction& instruction, Stack& stack, Make make) {
  StackEffect effect = stack_effect(method, instruction);
  auto kept = static_cast<ptrdiff_t>(stack.size()) - effect.popped;
  if (is_shuffle(instruction.opcode)) {
    for (char letter : info(instruction.opcode).pushes) stack.push_back(stack[kept + (letter - 'a')]);
  }
  stack.erase(stack.begin() + kept, stack.begin() + kept + effect.popped);
  if (effect.pushed != Type::kVoid) stack.push_back(make(effect.pushed));
  if (slot_count(effect.pushed) == 2) stack.push_back(make(Type::kVoid));
}

// The type that ldc pushes for a pool entry.
Type constant_type(const ConstantPool& pool, int index);

}  // namespace demi
