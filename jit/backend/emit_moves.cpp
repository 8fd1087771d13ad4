// Moving values between registers, the frame and constants.
#include <algorithm>

#include "jit/backend/emitter.h"
#include "runtime/base/fatal.h"
#include "runtime/base/processor.h"

namespace demi::jit {
namespace {

bool fits_immediate(const Node& constant) {
  return constant.object() == nullptr && constant.bits() == constant.as_int();
}

}  // namespace

// An SSE instruction stalls the processor while wide vectors are in use.
Instruction Emitter::in_best_encoding(Instruction move) {
  if (move == Inst::kIdMov || !processor_has(feature::kAvx)) return move;
  return move == Inst::kIdMovups ? Inst::kIdVmovups : move == Inst::kIdMovq ? Inst::kIdVmovq : Inst::kIdVmovd;
}

Emitter::Place Emitter::place_of(const Operand& operand) const {
  if (operand.in_register() || operand.is_constant()) return {operand.value, operand.reg};
  DEMI_ASSERT(allocation_.homes[operand.value->id].slot >= 0);
  return {operand.value, kNoRegister, allocation_.homes[operand.value->id].slot};
}

void Emitter::move(const Place& to, const Place& from) {
  const Node& value = *from.value;
  uint32_t bytes = value.type.bytes();
  if (to.overlaps(from)) return;
  if (to.reg != kNoRegister && from.is_constant()) return load_constant(to.reg, value);
  if (from.is_constant() && fits_immediate(value)) {
    a_.mov(stack_word(to.slot, bytes), value.as_int());
  } else if (to.reg == kNoRegister && from.reg == kNoRegister) {
    if (from.is_constant()) load_constant(kScratch, value);
    for (uint32_t word = 0; word * sizeof(Value) < bytes; ++word) {
      x86::Gp scratch = bytes == 4 ? gp32(kScratch) : gp64(kScratch);
      if (!from.is_constant()) a_.mov(scratch, stack_word(from.slot + word, scratch.size()));
      a_.mov(stack_word(to.slot + word, scratch.size()), scratch);
    }
  } else {
    auto operand = [&](const Place& place) -> asmjit::Operand {
      if (place.reg == kNoRegister) return stack_word(place.slot, bytes);
      if (place.reg < kXmm0) return bytes == 4 ? gp32(place.reg) : gp64(place.reg);
      return bytes > 16 ? asmjit::Operand(ymm(place.reg)) : xmm(place.reg);
    };
    Instruction instruction = bytes == 4 ? x86::Inst::kIdMovd : x86::Inst::kIdMovq;
    if (to.reg < kXmm0 && from.reg < kXmm0) instruction = x86::Inst::kIdMov;
    if ((to.reg >= kXmm0 && from.reg >= kXmm0) || bytes > 8) instruction = x86::Inst::kIdMovups;
    a_.emit(in_best_encoding(instruction), operand(to), operand(from));
  }
}

void Emitter::load_constant(Register to, const Node& constant) {
  if (to >= kXmm0 && constant.bits() == 0) {
    processor_has(feature::kAvx) ? a_.vxorps(xmm(to), xmm(to), xmm(to)) : a_.xorps(xmm(to), xmm(to));
  } else if (to >= kXmm0) {
    a_.emit(in_best_encoding(Inst::kIdMovq), xmm(to), pooled(constant.bits()));
  } else if (constant.object() != nullptr) {
    embed_reference(Inst::kIdMov, gp32(to), constant);
  } else if (slot_count(constant.type) == 1 || static_cast<uint64_t>(constant.bits()) <= UINT32_MAX) {
    a_.mov(gp32(to), constant.as_int());
  } else {
    a_.mov(gp64(to), constant.bits());
  }
}

// A move waits while another has yet to read its target. If all wait, they form cycles, and one value steps aside.
void Emitter::move_all(std::vector<Transfer> transfers) {
  std::erase_if(transfers, [](const Transfer& each) { return each.to.overlaps(each.from); });
  while (!transfers.empty()) {
    auto ready = std::ranges::find_if(transfers, [&](const Transfer& each) {
      return std::ranges::none_of(transfers, [&](const Transfer& other) { return other.from.overlaps(each.to); });
    });
    if (ready != transfers.end()) {
      move(ready->to, ready->from);
      transfers.erase(ready);
      continue;
    }
    bool needs_scratch =
        std::ranges::any_of(transfers, [](const Transfer& each) { return each.to.reg == kNoRegister; });
    Place blocked = transfers[0].from;
    Place aside{blocked.value,
                needs_scratch || blocked.reg >= kXmm0 || blocked.value->is_vector() ? kFloatScratch : kScratch};
    move(aside, blocked);
    for (Transfer& each : transfers) {
      if (each.from.overlaps(blocked)) each.from = aside;
    }
  }
}

asmjit::Operand Emitter::source(const Operand& operand) {
  const Node& value = *operand.value;
  if (is_absorbed(operand)) return address_of_load(*absorbed_);
  if (operand.in_register())
    return operand.reg >= kXmm0 ? asmjit::Operand(xmm(operand.reg)) : gp(operand.reg, value.type);
  if (!value.is_constant()) return stack_word(place_of(operand).slot, value.type.bytes());
  if (value.is_floating()) return pooled(value.bits());
  if (fits_immediate(value)) return Imm(value.as_int());
  load_constant(kScratch, value);
  return gp(kScratch, value.type);
}

x86::Mem Emitter::pooled(uint64_t low, uint64_t high) {
  auto [entry, is_new] = pool_.try_emplace({low, high});
  if (is_new) entry->second = a_.newLabel();
  return x86::ptr(entry->second);
}

}  // namespace demi::jit
