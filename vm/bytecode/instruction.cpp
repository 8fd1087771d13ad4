// The encodings of operands.
#include "vm/bytecode/instruction.h"

namespace demi {
namespace {

int32_t u16(const uint8_t* bytes) { return bytes[0] << 8 | bytes[1]; }
int16_t s16(const uint8_t* bytes) { return static_cast<int16_t>(u16(bytes)); }
int32_t s32(const uint8_t* bytes) { return u16(bytes) << 16 | u16(bytes + 2); }
int32_t word(const uint8_t* words, int index) { return s32(words + ptrdiff_t{4} * index); }

// An offset from a malformed file may wrap round, and is then far outside the method.
int branch_target(int bci, int32_t offset) { return static_cast<int>(int64_t{bci} + offset); }

// A tableswitch is the words: default, low, high, offsets. A lookupswitch is: default, size, pairs of key and offset.
int first_word(int bci) { return (bci + 4) & ~3; }
int header_words(bool is_dense) { return is_dense ? 3 : 2; }
int64_t case_count(const uint8_t* words, bool is_dense) {
  return is_dense ? int64_t{word(words, 2)} - word(words, 1) + 1 : word(words, 1);
}

// Past any method's end if the switch is malformed.
int64_t switch_end(Bytecode code, int bci) {
  bool is_dense = Opcode{code[bci]} == Opcode::kTableswitch;
  int64_t cases_start = first_word(bci) + 4 * header_words(is_dense);
  if (cases_start > std::ssize(code)) return INT64_MAX;
  int64_t cases = case_count(&code[first_word(bci)], is_dense);
  if (cases < (is_dense ? 1 : 0)) return INT64_MAX;
  return cases_start + cases * (is_dense ? 4 : 8);
}

Instruction decode_wide(const uint8_t* bytes, int bci) {
  Opcode opcode{bytes[1]};
  bool increments = opcode == Opcode::kIinc;
  return {opcode, opcode, increments ? s16(bytes + 4) : int16_t{0}, bci, increments ? 6 : 4, u16(bytes + 2)};
}

int64_t wide_end(Bytecode code, int bci) {
  if (bci + 1 == std::ssize(code) || Opcode{code[bci + 1]} > kLastRealOpcode) return INT64_MAX;
  const OpcodeInfo& row = info(Opcode{code[bci + 1]});
  return row.form == OperandForm::kLocal || row.form == OperandForm::kIncrement ? bci + 2 * row.length : INT64_MAX;
}

}  // namespace

Instruction decode_rare(Bytecode code, int bci) {
  const uint8_t* bytes = &code[bci];
  const OpcodeInfo& row = info(Opcode{bytes[0]});
  Instruction result{row.general, Opcode{bytes[0]}, 0, bci, row.length, 0};
  switch (row.form) {
    case OperandForm::kIncrement: result.count = int16_t{static_cast<int8_t>(bytes[2])}; [[fallthrough]];
    case OperandForm::kElementType: result.operand = bytes[1]; break;
    case OperandForm::kPoolCount:
    case OperandForm::kPoolCountZero:
      result.operand = u16(bytes + 1);
      result.count = bytes[3];
      break;
    case OperandForm::kWideBranch: result.operand = branch_target(bci, s32(bytes + 1)); break;
    case OperandForm::kSwitch: result.length = static_cast<int>(switch_end(code, bci) - bci); break;
    default: return decode_wide(bytes, bci);
  }
  return result;
}

std::optional<Instruction> decode_checked(Bytecode code, int bci) {
  if (bci < 0 || bci >= std::ssize(code) || Opcode{code[bci]} > kLastRealOpcode) return std::nullopt;
  OperandForm form = info(Opcode{code[bci]}).form;
  int64_t end = bci + info(Opcode{code[bci]}).length;
  if (form == OperandForm::kSwitch) end = switch_end(code, bci);
  if (form == OperandForm::kWide) end = wide_end(code, bci);
  if (end > std::ssize(code)) return std::nullopt;
  return decode(code, bci);
}

SwitchTable::SwitchTable(Bytecode code, int bci)
    : words_(&code[first_word(bci)]), bci_(bci), is_dense_(Opcode{code[bci]} == Opcode::kTableswitch) {
  size_ = static_cast<int>(case_count(words_, is_dense_));
}

int32_t SwitchTable::key(int index) const { return is_dense_ ? word(words_, 1) + index : word(words_, 2 + 2 * index); }

int SwitchTable::target(int index) const {
  return branch_target(bci_, word(words_, index == size_ ? 0 : 3 + (is_dense_ ? index : 2 * index)));
}

int SwitchTable::find(int32_t value) const {
  if (is_dense_) {
    int64_t index = int64_t{value} - key(0);
    return index >= 0 && index < size_ ? static_cast<int>(index) : size_;
  }
  for (int low = 0, high = size_; low < high;) {
    int middle = (low + high) / 2;
    if (key(middle) == value) return middle;
    if (key(middle) < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return size_;
}

}  // namespace demi
