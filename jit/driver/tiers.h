// What gets compiled, when, and in which tier.
//
// A method is interpreted, then compiled quickly with its profile still growing, then compiled in full. Calls and back
// edges both make it hot. Code for the middle of a loop is made only for an activation that would not otherwise end
// soon. Code whose guesses fail stays in use, since its exits are right, until its successor is ready.
#pragma once

#include <optional>

#include "jit/driver/compilation.h"
#include "runtime/frames/interpreted_frame.h"

namespace demi::jit {

void initialize_tiers(const Options& options);
const Options& options();

// A profile's limit has been reached. Each sets the next one, and may compile, and so collect.
void after_calls(Thread& thread, Method& method);
// Returns code to enter at the frame's offset, or null.
Code* after_interpreted_loops(Thread& thread, const InterpretedFrame& frame);
// Returns whether the frame should be deoptimized, so that the interpreter can enter better code at `loop`.
bool after_quick_loops(Thread& thread, const Code& code, const Scope& loop);

void after_invalidation(Method& method);
// What to compile now, if anything. It does not poll.
std::optional<Request> after_failed_guess(Code& code, Reason reason);
// Whether a native method that compiled code has called should get code of its own.
bool wants_wrapper(const Method& method);

// Compiles on the compiler's thread, or under --jit-sync on this one.
void submit(Thread& thread, const Request& request);

}  // namespace demi::jit
