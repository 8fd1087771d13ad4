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

// The type that ldc pushes for a pool entry.
Type constant_type(const ConstantPool& pool, int index);

}  // namespace demi
