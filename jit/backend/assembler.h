// asmjit's assembler, with calls to fixed addresses in code whose own address is not yet known.
#pragma once

#include <asmjit/x86.h>

#include <vector>

#include "jit/backend/patching.h"
#include "jit/backend/registers.h"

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
  Assembler();

  uint32_t position() const { return offset(); }
  // Each returns the offset of its displacement. With no target it is left for link_call(), and can be patched safely.
  uint32_t call_to(CodeAddress target) { return transfer({kCallOpcode}, target); }
  uint32_t jump_to(CodeAddress target) { return transfer({0xe9}, target); }
  uint32_t jump_if_equal_to(CodeAddress target) { return transfer({0x0f, 0x84}, target); }
  void pad(size_t bytes);

  // Writes the code into memory that has room for it.
  void copy_to(CodeAddress address);

 private:
  class Errors : public asmjit::ErrorHandler {
    void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;
  };

  uint32_t transfer(std::initializer_list<uint8_t> opcode, CodeAddress target);

  Errors errors_;
  asmjit::CodeHolder holder_;
  std::vector<std::pair<uint32_t, CodeAddress>> transfers_;
};

}  // namespace demi::jit
