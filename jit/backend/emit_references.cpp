// The one place that emits code for how a reference is stored, and for its barrier.
//
// A reference is a Ref in a register or a compiled frame too. While references are narrow that is its object's address;
// in wide code, whatever reaches into an object has an Address for its input: see passes/decoding.cpp.
#include <cstring>

#include "jit/backend/emitter.h"
#include "runtime/base/processor.h"
#include "runtime/code/code_memory.h"
#include "runtime/objects/object.h"

namespace demi::jit {

static_assert(sizeof(Ref) == sizeof(uint32_t));

namespace {

void decode_to_words(Assembler& a, Register to, Register from) {
  if (processor_has(feature::kBmi2)) {
    a.rorx(gp32(to), gp32(from), kObjectAlignmentShift);
  } else {
    if (to != from) a.mov(gp32(to), gp32(from));
    a.ror(gp32(to), kObjectAlignmentShift);
  }
}

// An instruction can scale only one register.
bool can_scale_base(const Node& user) {
  if (is_access(user)) return user.index() == nullptr && user.access().offset >= 0;
  return user.is(Op::kLoadClass) || user.is(Op::kArrayLength);
}

}  // namespace

void Assembler::decode_reference(Register to, Register from) {
  decode_to_words(*this, to, from);
  shl(gp64(to), kObjectAlignmentShift);
}

void Assembler::encode_reference(Register reg) {
  shr(gp64(reg), kObjectAlignmentShift);
  rol(gp32(reg), kObjectAlignmentShift);
}

void Emitter::find_scaled_addresses() {
  is_scaled_.resize(graph_.node_count());
  for (const Block* block : graph_.blocks) {
    for (const Node* node : block->nodes) {
      is_scaled_[node->id] = node->is(Op::kAddress);
      if (can_scale_base(*node)) continue;
      for (const Node* input : node->inputs) is_scaled_[input->id] = false;
    }
  }
}

x86::Mem Emitter::place_in(const Operand& base, int32_t offset, uint32_t bytes) const {
  return graph_.is_wide && is_scaled_[base.value->id]
             ? x86::ptr_abs(offset, gp64(base.reg), kObjectAlignmentShift, bytes)
             : at(base.reg, offset, bytes);
}

void Emitter::emit_address(const Step& step) {
  const Operand& reference = step.inputs[0];
  if (!reference.in_register()) move(step.result, reference);
  Register from = reference.in_register() ? reference.reg : step.result;
  is_scaled_[step.node->id] ? decode_to_words(a_, step.result, from) : a_.decode_reference(step.result, from);
}

void Emitter::encode_if_wide(Register reg) {
  if (graph_.is_wide) a_.encode_reference(reg);
}

void Emitter::load_reference(Register to, const x86::Mem& slot) { a_.mov(gp32(to), slot); }

void Emitter::store_reference(const Step& step, const x86::Mem& slot, Operand value) {
  note_fault(step);
  emit_with(Inst::kIdMov, slot, value);
  if (!step.node->access().skips_barrier) emit_barrier(step, slot);
}

void Emitter::swap_reference(const Step& step, const x86::Mem& slot) {
  // The result may take a register of the address, so the slot's card is found first.
  find_card(step, slot);
  exchange(step, slot);
  dirty_card(at(kScratch, kCardRegion.begin, 1));
}

void Emitter::emit_barrier(const Step& step, const x86::Mem& slot) {
  find_card(step, slot);
  dirty_card(at(kScratch, kCardRegion.begin, 1));
}

// Its number goes to kScratch. With Unsafe's long offsets the slot may be anywhere, and then wraps round as in Cards.
void Emitter::find_card(const Step& step, const x86::Mem& slot) {
  x86::Gp card = graph_.is_wide ? gp64(kScratch) : gp32(kScratch);
  a_.lea(card, slot);
  a_.shr(card, kCardShift);
  if (graph_.is_wide && step.node->input(1).type == Type::kLong) a_.and_(card.r32(), kCardRegion.size() - 1);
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
