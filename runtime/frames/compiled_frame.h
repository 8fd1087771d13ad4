// The frames of compiled code. Each is a fixed number of words under a return address; no register survives a call.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/code/compiled_code.h"
#include "runtime/frames/interpreted_frame.h"

namespace demi {

// The general registers by their encodings, then the low halves of the vector registers.
inline constexpr int kGeneralRegisters = 16;
using Registers = std::array<Value, 2 * kGeneralRegisters>;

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
//   for (CompiledFrame frame(anchor.return_slot); frame; frame = frame.caller()) use(frame.site());
class CompiledFrame {
 public:
  explicit CompiledFrame(uintptr_t* return_slot) : return_slot_(return_slot), code_(code_at(*return_slot)) {}
  explicit operator bool() const { return code_ != nullptr; }

  CompiledCode& code() const { return *code_; }
  const Site& site() const { return code_->site_at(*return_slot_); }
  uintptr_t* return_slot() const { return return_slot_; }
  Value* stack() const { return reinterpret_cast<Value*>(return_slot_ + 1); }
  CompiledFrame caller() const { return CompiledFrame(return_slot_ + 1 + code_->frame_words); }

 private:
  uintptr_t* return_slot_;
  CompiledCode* code_;
};

}  // namespace demi
