// The form of code that the interpreter runs. A step names its operands' slots in the frame, so that loads, stores and
// constants mostly take no step of their own, and it holds what its instruction resolved to.
#pragma once

#include <cstdint>

#include "runtime/base/value.h"
#include "vm/bytecode/opcodes.h"

namespace demi {

// An action that is named after an opcode does what that does, to `left` and `right`; one with a single operand has
// only `right`. Only some opcodes become actions.
#define DEMI_OPCODE_ACTION(opcode, ...) k##opcode,
enum class Action : uint8_t {
  DEMI_OPCODES(DEMI_OPCODE_ACTION)
  // Copies `right` to `result`. The second form first copies `left` to the slot `operand`.
  kMove,
  kMoveTwo,
  // At the offset `operand` in the object `right`. A static field's object is a constant: the mirror.
  kLoadByte,
  kLoadChar,
  kLoadShort,
  kLoad32,
  kLoad64,
  // Likewise, storing `left`.
  kStoreBoolean,
  kStore8,
  kStore16,
  kStore32,
  kStore64,
  kStoreReference,
  kFence,
  // `operand` is the slot.
  kLoadGlobal,
  // A string that was not yet resolved when the step was written. `operand` is its index in the constant pool.
  kLoadString,
  // The arguments start at the slot `left`. `operand` is the method, the vtable index, or the CallTarget.
  kCallStatic,
  kCallDirect,
  kCallVirtual,
  kCallInterface,
  // A kCallDirect of Object's constructor, which has work to do only if the receiver has a finalizer.
  kCallIfFinalizable,
  // These come before the main step of their instruction.
  kInitialize,
  // In saved steps, which count on the pool's entry at `operand` resolving to the class `right`, and on the class at
  // `left`, if any, being linked. `result` is the depth of the stack.
  kConfirm,
  kCheckReceiver,
  kCountCall,
  // In a method without structured locking: `operand` is the opcode of a monitorenter or a monitorexit of `right`, or
  // of the return that follows.
  kCheckLocking,
  kUnwind,
};
#undef DEMI_OPCODE_ACTION

constexpr Action action_of(Opcode opcode) { return static_cast<Action>(opcode); }

// A jump backwards polls and counts. From cold code it also looks for a warm translation to go on in.
enum class Direction : uint8_t { kForward, kBackward, kColdBackward };

struct Step {
  Action action;
  bool has_constant;
  Direction direction;
  uint16_t bci;
  uint16_t target_bci;
  // A slot. An array store reads it, and a jump keeps the depth of the stack at its target here.
  uint32_t result;
  uint32_t left;
  // A constant, or else the number of a slot.
  Value right;
  // An offset, or the address of a record. For a jump it is the target step, filled in when it is first taken.
  uint32_t operand;
  // A BranchProfile, a TypeProfile, the count of a switch's case, or null.
  Low<void> profile;

  template <typename T>
  T& record() const {
    return *at_address<T>(operand);
  }
};

// Where control goes while an exception is pending.
inline constexpr Step kUnwindStep{Action::kUnwind, false, Direction::kForward, 0, 0, 0, 0, {}, 0, {}};

}  // namespace demi
