// Leaving compiled frames: for the interpreter, or for a handler of an exception.
#pragma once

#include <optional>

#include "jit/backend/code.h"
#include "jit/backend/stubs.h"
#include "runtime/threads/stack_walker.h"

namespace demi::jit {

// Replaces the youngest compiled frame with interpreted ones, which then run as though its caller had called them. At a
// call's site, the callee has returned its result in the anchor's registers, or has left an exception pending.
Continuation deoptimize_frame(Thread& thread, Anchor& anchor, Reason reason);

// Takes the pending exception to the youngest compiled frame that wants it, or out of compiled code.
Continuation unwind_frames(Thread& thread, Anchor& anchor);

// See Compiler::reference_in().
Object* reference_in(const StackWalker& activation, std::optional<int> variable);

}  // namespace demi::jit
