// The interpreter's slow paths, which move control between pieces, frames and tiers. Each acts on the thread's top
// frame, and returns the step to run next in whichever frame is then on top: kUnwindStep if it throws.
#pragma once

#include "runtime/frames/interpreted_frame.h"
#include "runtime/threads/thread.h"
#include "vm/interpreter/translation.h"

namespace demi {

// Runs steps, from one in the top frame, until the frames above `base` have returned.
Value interpret(Thread& thread, const InterpretedFrame* base, const Step* step);

// A null step says that a method has ended and has no frame: it has left its result, or a pending exception.
struct Progress {
  const Step* step;
  Value result;
};

// Calls any method. The arguments lie at the top of the thread's slots, where they become the callee's variables.
Progress start_call(Thread& thread, Method& method, Value* arguments);
// The rest of start_call(), once the new frame has the lock that it needs.
const Step* begin_bytecode(Thread& thread, Method& method);
// Polls, and tells the compiler if the new frame's method is hot. The call has been counted. False if it throws.
bool attend_call(Thread& thread, Method& method);

// For a jump whose target is not filled in.
const Step* link_jump(Thread& thread, const Step& jump);
// For an Action::kConfirm whose entry is not resolved as it expects.
const Step* confirm(Thread& thread, const Step& step);
// For a jump backwards that has been counted: it may poll, or leave the rest of the method to compiled code.
Progress attend_loop(Thread& thread, const Step& jump);
const Step* return_from_subroutine(Thread& thread, ReturnAddress address, int depth);

// Pops frames until one has a handler for the pending exception. Null if all those above `base` are gone.
const Step* unwind(Thread& thread, const InterpretedFrame* base);
// Makes the top frame safe to collect in, whatever step it was at. Its instruction can then only throw.
void abandon_operands(InterpretedFrame& frame);
// Releases the lock of a synchronized method, or throws.
bool unlock_frame(Thread& thread, InterpretedFrame& frame);
// Runs Action::kCheckLocking. False if it throws.
bool check_locking(Thread& thread, Opcode opcode, Object* object);
// For a frame without structured locking that an exception leaves. If it is out of balance, that is what it throws.
void abandon_noted_locks(Thread& thread);

inline InterpretedFrame* next_frame(const Thread& thread) {
  return thread.top_frame != nullptr ? thread.top_frame + 1 : thread.frames;
}

inline Value* end_of(const InterpretedFrame& frame) { return frame.slots + Translation::of(*frame.method).frame_slots; }
inline Value* free_slots(const Thread& thread) {
  return thread.top_frame != nullptr ? end_of(*thread.top_frame) : thread.slots;
}

inline bool has_room(const Thread& thread, const InterpretedFrame* frame, const Value* slots_end) {
  return frame < thread.frames_limit && slots_end <= thread.slots_limit;
}

inline void pop_frame(Thread& thread) {
  thread.top_frame = thread.top_frame == thread.frames ? nullptr : thread.top_frame - 1;
}

}  // namespace demi
