// Decoding instructions, so that nothing else need know of short forms, `wide`, padding or relative offsets.
//   for (const Instruction& instruction : Instructions(method.bytecode)) use(instruction.opcode, instruction.operand);
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "runtime/base/value.h"
#include "vm/bytecode/opcodes.h"

namespace demi {

using Bytecode = std::span<const uint8_t>;

// Small enough to be returned in registers.
struct Instruction {
  // Always a general one: iload_0 is iload, bipush is iconst, ldc2_w is ldc, goto_w is goto.
  Opcode opcode;
  // As in the class file; after `wide`, the one that it widens.
  Opcode written;
  // iinc's increment, multianewarray's dimensions, or invokeinterface's count.
  int16_t count;
  int bci;
  int length;
  // The local variable, the constant, the pool index, newarray's type code, or the offset that a branch goes to.
  int32_t operand;

  int next() const { return bci + length; }
  Flow flow() const { return info(opcode).flow; }
  bool falls_through() const { return flow() <= Flow::kBranch; }
};

Instruction decode_rare(Bytecode code, int bci);

// The code is well formed. The common forms take no branch, for which comes next cannot be predicted.
inline Instruction decode(Bytecode code, int bci) {
  const uint8_t* bytes = &code[bci];
  const OpcodeInfo& row = info(Opcode{bytes[0]});
  if (row.form > OperandForm::kBranch) return decode_rare(code, bci);
  int operand_bits = 8 * (row.length - 1);
  int32_t operand = (bytes[row.length / 2] << 8 | bytes[row.length - 1]) & ((1 << operand_bits) - 1);
  int32_t sign_bit = static_cast<int32_t>(row.form >= OperandForm::kByte) << operand_bits >> 1;
  int32_t origin = static_cast<int32_t>(row.form == OperandForm::kBranch) * bci;
  return {row.general, Opcode{bytes[0]}, 0, bci, row.length, (operand ^ sign_bit) - sign_bit + row.implied + origin};
}
// Empty if the opcode is undefined or cannot be widened, a switch has a negative size, or the instruction is cut short.
std::optional<Instruction> decode_checked(Bytecode code, int bci);

class Instructions {
 public:
  explicit Instructions(Bytecode code) : code_(code) {}
  Instructions begin() const { return Instructions(code_).decode_at(0); }
  size_t end() const { return code_.size(); }
  bool operator!=(size_t end) const { return static_cast<size_t>(current_.bci) < end; }
  const Instruction& operator*() const { return current_; }
  void operator++() { decode_at(current_.next()); }

 private:
  Instructions& decode_at(int bci) {
    current_.bci = bci;
    if (*this != end()) current_ = decode(code_, bci);
    return *this;
  }

  Bytecode code_;
  Instruction current_{};
};

// The cases of either kind of switch, in the instruction's order. Targets are offsets in the method.
class SwitchTable {
 public:
  SwitchTable(Bytecode code, int bci);
  int size() const { return size_; }
  int32_t key(int index) const;
  // The index size() is the default.
  int target(int index) const;
  // The case that a value takes, or size().
  int find(int32_t value) const;

 private:
  const uint8_t* words_;
  int bci_;
  int size_;
  bool is_dense_;
};

// Calls `visit(int bci)` for each offset that the instruction names, which leaves out the next instruction's.
template <typename Visit>
void for_each_target(Bytecode code, const Instruction& instruction, Visit visit) {
  if (instruction.flow() == Flow::kBranch || instruction.flow() == Flow::kJump) visit(instruction.operand);
  if (instruction.flow() != Flow::kSwitch) return;
  SwitchTable table(code, instruction.bci);
  for (int index = 0; index <= table.size(); ++index) visit(table.target(index));
}

// What a load or a store moves.
constexpr Type local_type(Opcode opcode) {
  return static_cast<Type>(is_load(opcode) ? info(opcode).pushes[0] : info(opcode).pops[0]);
}

// What an array load or store moves. kByte stands for booleans too.
constexpr Type element_type(Opcode opcode) {
  return static_cast<Type>("IJFDLBCS"[distance(is_array_load(opcode) ? Opcode::kIaload : Opcode::kIastore, opcode)]);
}

// By newarray's operand; kVoid if that is not valid.
inline constexpr std::string_view kNewarrayTypes = "VVVVZCFDBSIJ";
constexpr Type newarray_type(uint32_t code) {
  return code < kNewarrayTypes.size() ? static_cast<Type>(kNewarrayTypes[code]) : Type::kVoid;
}

// A type as the operand stack holds it.
constexpr Type stack_type(Type type) { return size_shift(type) < 2 && type != Type::kVoid ? Type::kInt : type; }

}  // namespace demi
