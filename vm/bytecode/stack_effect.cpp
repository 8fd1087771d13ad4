#include "vm/bytecode/stack_effect.h"

#include "runtime/records/constant_pool.h"
#include "runtime/records/names.h"

namespace demi {

Type constant_type(const ConstantPool& pool, int index) {
  switch (pool.tag(index)) {
    case Tag::kInteger: return Type::kInt;
    case Tag::kFloat: return Type::kFloat;
    case Tag::kLong: return Type::kLong;
    case Tag::kDouble: return Type::kDouble;
    case Tag::kDynamic: return stack_type(type_of_letter(pool.member(index).descriptor[0]));
    default: return Type::kRef;
  }
}

StackEffect stack_effect(const Method& method, const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  const ConstantPool& pool = method.pool();
  StackEffect effect{0, Type::kVoid};
  for (char letter : row.pops) effect.popped += letter == '*' ? 0 : slot_count(type_of_letter(letter));
  if (is_invoke(instruction.opcode)) {
    std::string_view descriptor = pool.member(instruction.operand).descriptor;
    effect.popped += parameter_slots(descriptor);
    effect.pushed = stack_type(type_of_letter(result_descriptor(descriptor)[0]));
  } else if (is_field_access(instruction.opcode)) {
    Type type = stack_type(type_of_letter(pool.member(instruction.operand).descriptor[0]));
    effect.popped += row.pushes.empty() ? slot_count(type) : 0;
    effect.pushed = row.pushes.empty() ? Type::kVoid : type;
  } else if (instruction.opcode == Opcode::kLdc) {
    effect.pushed = constant_type(pool, instruction.operand);
  } else if (!row.pushes.empty() && !is_shuffle(instruction.opcode)) {
    effect.pushed = type_of_letter(row.pushes[0]);
  }
  if (instruction.opcode == Opcode::kMultianewarray) effect.popped = instruction.count;
  return effect;
}

}  // namespace demi
