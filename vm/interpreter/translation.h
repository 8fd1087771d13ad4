// How the interpreter runs a method. Bytecode is translated to steps a piece at a time, as control first reaches it. A
// piece ends before an unresolved instruction, unless that loads a string, so a first translation is full of seams. If
// the method goes on running it is translated afresh, in long pieces that also fill its profile.
//
// Slots have the specification's layout at the start of each piece and at each jump. At a step that may collect, every
// reference on the operand stack is in its place. Before any other step throws, the operand stack is cleared.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "runtime/records/class.h"
#include "vm/bytecode/instruction.h"
#include "vm/interpreter/interpreter.h"
#include "vm/interpreter/step.h"
#include "vm/linker/resolution.h"

namespace demi {

struct Translation {
  // Makes method.translation if there is none.
  static Translation& of(Method& method) {
    Translation* known = method.translation.load(std::memory_order_acquire);
    return known != nullptr ? *known : prepare(method);
  }
  static Translation& prepare(Method& method);
  // Replaces a cold one. Frames that are running its steps leave them at their next loop or seam.
  static Translation& warm(Method& method);

  // The step for an instruction, or null if no piece starts there yet.
  const Step* entry(int bci) const {
    uint32_t address = entries[bci].load(std::memory_order_acquire);
    return address > kWantedEntry ? at_address<Step>(address) : nullptr;
  }
  // Marks the target of a jump that has not been translated.
  static constexpr uint32_t kWantedEntry = 1;

  // The first step, if a call needs no more than a frame and a count.
  std::atomic<const Step*> plain_entry = nullptr;
  // Null unless the steps fill it.
  MethodProfile* profile = nullptr;
  // At most one is set: a leaf is a builtin that needs no frame.
  Builtin builtin = nullptr;
  Builtin leaf = nullptr;
  // A leaf that is tried before the bytecode. A method that has one gets no plain entry.
  Builtin shortcut = nullptr;
  // By offset. Null for a native method or a builtin.
  std::atomic<uint32_t>* entries = nullptr;
  Low<const Step>* resumptions = nullptr;
  uint32_t frame_slots = 0;
  // A method with subroutines has a second set of variables between the first and the stack. Only those hold
  // references, and they never hold anything else, so the collector need not know who called a subroutine.
  uint32_t stack_base = 0;
  bool has_subroutines = false;
  // It lacks structured locking: see lock_analysis.h.
  bool notes_locks = false;
  bool is_warm = false;
  // Of a cold one: its calls and turns of loops.
  uint32_t heat = 0;
};

// A return address is null to the collector, which looks only at the first half of a slot.
struct ReturnAddress {
  uint32_t null;
  int32_t bci;
};

constexpr FieldAccess field_access(Opcode opcode) {
  return {.is_static = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic,
          .is_write = opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield};
}

constexpr bool names_pool_entry(Opcode opcode) {
  OperandForm form = info(opcode).form;
  return form == OperandForm::kPool || form == OperandForm::kPoolByte || form == OperandForm::kPoolCount ||
         form == OperandForm::kPoolCountZero;
}
bool is_entry_resolved(const Method& method, const Instruction& instruction);

// Whether the instruction can be translated. resolve() makes that so, or throws.
inline bool is_resolved(const Method& method, const Instruction& instruction) {
  return !names_pool_entry(instruction.opcode) || is_entry_resolved(method, instruction);
}
bool resolve(Thread& thread, Method& method, const Instruction& instruction);

// The step for a resolved instruction, with `depth` slots on the stack before it. Neither function collects.
const Step* translate(Method& method, Translation& translation, int bci, int depth);
// Translates all that can be reached from the method's start, before it first runs: through resolved instructions, and
// past those whose entries, by index, were resolved in an earlier run.
void translate_ahead(Method& method, Translation& translation, const std::vector<bool>& was_resolved);
// The entry of the class that an instruction names, itself or through a member. Zero if there is none.
int class_entry_of(const Method& method, const Instruction& instruction);
// The step of a frame that compiled code has given up: the one after it goes on with the method.
const Step* resumption_step(Method& method, Translation& translation, int bci, int depth, Resumption resumption);

}  // namespace demi
