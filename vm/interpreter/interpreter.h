// Going on with what compiled code gave up. To run a method from C++, see call_method() in vm/upward.h.
#pragma once

#include <array>
#include <span>
#include <type_traits>

#include "runtime/frames/interpreted_frame.h"
#include "runtime/threads/handles.h"

namespace demi {

// What call_method() does, for a caller that only passes the result on. A continuation may then be suspended in the
// call, which abandons that caller's C++ frames.
Value forward_call(Thread& thread, Method& method, const Value* arguments);
// The same for a native method, by a shorter way.
Value call_native_method(Thread& thread, Method& method, const Value* arguments);

// Tells the collector of the frames. Boot calls it first.
void initialize_interpreter();

enum class Resumption : uint8_t {
  // The instruction at the offset has not begun; its operands are on the stack.
  kExecute,
  // The instruction is a call whose arguments are gone from the stack. The frame above will return to it.
  kAwaitCallee,
  // The pending exception is thrown at the offset. The operand stack may have any depth.
  kThrow,
};

// Pushes the frame of a method that is under way, oldest first. `slots` is all its local variables, then its operand
// stack; the dead ones hold anything. It may use the headroom, and neither fails nor collects.
void push_resumed_frame(Thread& thread, Method& method, int bci, Resumption resumption, std::span<const Value> slots,
                        Object* locked);

// Interprets until the frames above `base` (null for all of them) have returned. The top frame is kThrow if an
// exception is pending, and else kExecute.
Value resume_frames(Thread& thread, const InterpretedFrame* base);

}  // namespace demi
