#include "jit/backend/assembler.h"

#include <cstring>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/code/code_memory.h"

namespace demi::jit {

void Assembler::Errors::handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) {
  fatal(std::string("the JIT made an instruction that cannot be encoded: ") + message);
}

Assembler::Assembler() {
  holder_.init(asmjit::Environment::host());
  holder_.setErrorHandler(&errors_);
  holder_.attach(this);
  addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  if (kDebugBuild) addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
}

void Assembler::pad(size_t bytes) {
  // Any number of operand-size prefixes may stand before a nop.
  for (size_t i = 1; i <= bytes; ++i) db(i == bytes ? 0x90 : 0x66);
}

uint32_t Assembler::transfer(std::initializer_list<uint8_t> opcode, CodeAddress target) {
  size_t room = kAtomicPatchBlock - (position() + opcode.size()) % kAtomicPatchBlock;
  if (target == 0 && room < sizeof(uint32_t)) pad(room);
  embed(opcode.begin(), opcode.size());
  uint32_t displacement = position();
  dd(0);
  if (target != 0) transfers_.emplace_back(displacement, target);
  return displacement;
}

void Assembler::copy_to(CodeAddress address) {
  DEMI_CHECK(!holder_.hasUnresolvedLinks() && !holder_.hasRelocEntries());
  for (auto [displacement, target] : transfers_) {
    uint32_t distance = target - (address + displacement + sizeof distance);
    std::memcpy(bufferData() + displacement, &distance, sizeof distance);
  }
  write_code(address, {bufferData(), offset()});
}

}  // namespace demi::jit
