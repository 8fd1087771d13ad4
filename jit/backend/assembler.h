// asmjit's assembler, with calls to fixed addresses in code whose own address is not yet known.
#pragma once

#include <asmjit/x86.h>

#include <vector>

#include "jit/backend/mention.h"
#include "jit/backend/patching.h"
#include "jit/backend/registers.h"
#include "jit/backend/stack_depth.h"

namespace demi::jit {

namespace x86 = asmjit::x86;
using asmjit::Imm;
using asmjit::Label;

inline x86::Gp gp32(Register reg) { return x86::gpd(reg); }
inline x86::Gp gp64(Register reg) { return x86::gpq(reg); }
inline x86::Gp gp(Register reg, Type type) { return type == Type::kLong ? gp64(reg) : gp32(reg); }
inline x86::Xmm xmm(Register reg) { return x86::xmm(reg - kXmm0); }
inline x86::Ymm ymm(Register reg) { return x86::ymm(reg - kXmm0); }

inline x86::Mem at(Register base, size_t offset, uint32_t bytes = 4) {
  return x86::ptr(gp64(base), static_cast<int32_t>(offset), bytes);
}
inline x86::Mem absolute(uintptr_t address, uint32_t bytes = 4) { return x86::ptr_abs(address, bytes); }
inline x86::Mem stack_word(size_t index, uint32_t bytes = 8) { return at(kRsp, index * sizeof(Value), bytes); }

class Assembler : public x86::Assembler {
 public:
  // A draft is only measured. It has the most padding that any position could need, so no distance is longer in the
  // code that is then written in the same way.
  explicit Assembler(bool is_draft = false);

  uint32_t position() const { return offset(); }
  // Each returns the offset of its displacement. With no target it is left for link_call(), and can be patched safely.
  uint32_t call_to(CodeAddress target) { return transfer({kCallOpcode}, target); }
  uint32_t jump_to(CodeAddress target) { return transfer({0xe9}, target); }
  uint32_t jump_if_equal_to(CodeAddress target) { return transfer({0x0f, 0x84}, target); }
  // Between a Ref and an address, whether or not references are wide. They are in emit_references.cpp.
  void decode_reference(Register to, Register from);
  void encode_reference(Register reg);
  void pad(size_t bytes);
  void align_to(uint32_t bytes);
  // The last four bytes will be the label's address.
  void end_with_address_of(const Label& label) { addresses_.emplace_back(position() - sizeof(uint32_t), label); }

  // Like at(), but with four bytes for the offset, which make a mention of the owner.
  x86::Mem slot_at(Register base, uint32_t offset, Mention::Kind kind, const void* owner);

  // Gives one byte for its distance to each forward jump that would reach with it in the finished draft.
  void shorten_jumps_like(const Assembler& draft);
  asmjit::Error _emit(asmjit::InstId instruction, const asmjit::Operand_& first, const asmjit::Operand_& second,
                      const asmjit::Operand_& third, const asmjit::Operand_* more) override;

  // From now on, what pushes, pops and constant changes to the stack pointer do is noted in the table.
  void note_depths_in(std::vector<StackDepth>& depths);
  // For what else changes it, and where control does not come from the instruction before.
  void set_depth(int32_t words, bool is_from_rbx = false);
  int32_t depth() const { return depths_ != nullptr ? depths_->back().words : 0; }

  // Writes the code into memory that has room for it.
  void copy_to(CodeAddress address);
  // Complete once the code has been copied.
  std::vector<Mention> mentions;

 private:
  class Errors : public asmjit::ErrorHandler {
    void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;
  };

  struct ForwardJump {
    uint32_t begin;
    uint32_t end;
    Label target;
  };

  uint32_t transfer(std::initializer_list<uint8_t> opcode, CodeAddress target);
  void note_mention(const asmjit::Operand_& operand, uint32_t begin);
  uint32_t find_displacement(uint32_t displacement, uint32_t begin) const;
  void follow_stack(asmjit::InstId instruction, const asmjit::Operand_& first, const asmjit::Operand_& second);

  Errors errors_;
  asmjit::CodeHolder holder_;
  std::vector<std::pair<uint32_t, CodeAddress>> transfers_;
  std::vector<std::pair<uint32_t, Label>> addresses_;
  // Each has the slot's offset for its own.
  std::vector<Mention> slots_;
  bool is_draft_;
  std::vector<ForwardJump> jumps_;
  // Parallel to jumps_, and known beforehand.
  std::vector<bool> is_short_;
  std::vector<StackDepth>* depths_ = nullptr;
};

}  // namespace demi::jit
