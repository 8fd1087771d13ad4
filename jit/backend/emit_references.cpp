// The one place that emits code for how a reference is stored, and for its barrier.
//
// In a register or a compiled frame a reference is its object's address. In the heap it is a Ref, which has the same 32
// bits, so encoding and decoding take no instruction. Any other encoding would go into these functions.
#include <cstring>

#include "jit/backend/emitter.h"
#include "runtime/code/code_memory.h"
#include "runtime/objects/object.h"

namespace demi::jit {

static_assert(sizeof(Ref) == sizeof(uint32_t));

void Emitter::load_reference(Register to, const x86::Mem& slot) { a_.mov(gp32(to), slot); }

void Emitter::store_reference(const Step& step, const x86::Mem& slot, Operand value) {
  note_fault(step);
  emit_with(Inst::kIdMov, slot, value);
  if (!step.node->access().skips_barrier) emit_barrier(slot);
}

void Emitter::swap_reference(const Step& step, const x86::Mem& slot) {
  // The result may take a register of the address, so the slot's card is found first.
  a_.lea(gp32(kScratch), slot);
  exchange(step, slot);
  dirty_card_of_scratch();
}

void Emitter::emit_barrier(const x86::Mem& slot) {
  if (!slot.hasBaseOrIndex()) return dirty_card(absolute(kCardRegion.begin + (slot.offset() >> kCardShift), 1));
  a_.lea(gp32(kScratch), slot);
  dirty_card_of_scratch();
}

void Emitter::dirty_card_of_scratch() {
  a_.shr(gp32(kScratch), kCardShift);
  dirty_card(at(kScratch, kCardRegion.begin, 1));
}

// A cache line holds the cards of many objects, so threads that stored every time would fight over it.
void Emitter::dirty_card(const x86::Mem& card) {
  Label done = a_.newLabel();
  a_.cmp(card, kDirtyCard);
  a_.jne(detour(done, [this, card] { a_.mov(card, kDirtyCard); }));
  a_.bind(done);
}

// Null and the mirrors never move.
void Emitter::emit_with(Instruction instruction, const asmjit::Operand& first, const Operand& last) {
  if (last.is_constant() && last.value->object() != nullptr) return embed_reference(instruction, first, *last.value);
  a_.emit(instruction, first, source(last));
}

// Installing the code fills it in, and the collector keeps it right.
void Emitter::embed_reference(Instruction instruction, const asmjit::Operand& first, const Node& constant) {
  a_.emit(instruction, first, Imm(INT32_MAX));
  code_.embedded_references.push_back(a_.position() - sizeof(Ref));
  emitted_.embedded_references.push_back(constant.object());
}

Ref read_embedded_reference(CodeAddress address) {
  Ref reference;
  std::memcpy(&reference, at_address<void>(address), sizeof reference);
  return reference;
}

void write_embedded_reference(CodeAddress address, Ref reference) {
  std::memcpy(writable_code(address), &reference, sizeof reference);
}

}  // namespace demi::jit
