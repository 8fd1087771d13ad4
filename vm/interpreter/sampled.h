// The interpreter keeps its place in a register, where a sampler cannot find it. So there is a second copy of its loop,
// which does just the same, but also writes each step down.
#pragma once

#include <cstdint>

#include "runtime/frames/interpreted_frame.h"

namespace demi {

// Chooses that copy. Set before boot.
inline bool interpreter_is_sampled = false;

// For whatever leaves that copy.
void forget_sampled_step();

// These two are safe in a signal handler.
bool is_in_sampled_interpreter(uintptr_t address);
// The instruction that a frame of the current thread is at, even where the frame cannot be seen.
uint32_t sampled_bci(const InterpretedFrame& frame);

}  // namespace demi
