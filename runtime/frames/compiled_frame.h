// The frames of compiled code. Each is a fixed number of words under a return address.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "runtime/code/compiled_code.h"
#include "runtime/frames/interpreted_frame.h"

namespace demi {

// The general registers by their encodings, then the low halves of the vector registers.
inline constexpr int kGeneralRegisters = 16;
using Registers = std::array<Value, 2 * kGeneralRegisters>;
// A callee leaves these as it found them: rbp, r12, r13 and r14.
inline constexpr uint32_t kSurviving = 1U << 5 | 1U << 12 | 1U << 13 | 1U << 14;

// Left on the stack whenever compiled code leaves for the VM, which may change the registers that it will get back.
struct Anchor {
  Registers registers;
  Anchor* previous;
  // The youngest interpreted frame that is older than these compiled frames.
  InterpretedFrame* top_frame;
  // Holds the return address into the youngest compiled frame.
  uintptr_t* return_slot;
};

// One of a run of compiled frames, which ends at the stub through which the VM entered the oldest.
//   for (CompiledFrame frame(anchor); frame; frame.step_to_caller()) use(frame.site());
class CompiledFrame {
 public:
  CompiledFrame() = default;
  explicit CompiledFrame(Anchor& anchor) : anchor_(&anchor) { enter(anchor.return_slot); }

  explicit operator bool() const { return code_ != nullptr; }
  CompiledCode& code() const { return *code_; }
  const Site& site() const { return *site_; }
  uintptr_t* return_slot() const { return return_slot_; }
  Value* stack() const { return reinterpret_cast<Value*>(return_slot_ + 1); }

  // Where this frame's value of a register is now. Only the youngest frame has any outside kSurviving.
  Value& register_at(uint32_t index) const {
    return (displaced_ >> index & 1) != 0 ? *homes_[index] : anchor_->registers[index];
  }

  void step_to_caller() {
    if (!site_->has_frame) return enter(return_slot_ + 1);
    Value* word = stack() + code_->frame_words;
    for (uint32_t rest = code_->saved_registers; rest != 0; rest &= rest - 1) homes_[std::countr_zero(rest)] = --word;
    displaced_ |= code_->saved_registers;
    enter(return_slot_ + 1 + code_->frame_words);
  }

  // Drops the younger frames, so that the anchor describes this one.
  void become_youngest() {
    for (; displaced_ != 0; displaced_ &= displaced_ - 1) {
      anchor_->registers[std::countr_zero(displaced_)] = *homes_[std::countr_zero(displaced_)];
    }
    anchor_->return_slot = return_slot_;
  }

 private:
  void enter(uintptr_t* return_slot) {
    return_slot_ = return_slot;
    code_ = code_at(*return_slot);
    if (code_ != nullptr) site_ = &code_->site_at(*return_slot);
  }

  Anchor* anchor_ = nullptr;
  uintptr_t* return_slot_ = nullptr;
  CompiledCode* code_ = nullptr;
  const Site* site_ = nullptr;
  // The registers that younger frames have saved, and where.
  uint32_t displaced_ = 0;
  std::array<Value*, kGeneralRegisters> homes_;
};

}  // namespace demi
