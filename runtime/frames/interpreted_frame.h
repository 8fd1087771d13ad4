// The frame of an interpreted or a native method.
#pragma once

#include <cstdint>

#include "runtime/base/value.h"
#include "runtime/records/member.h"

namespace demi {

struct Step;

// A thread's frames are consecutive in Thread::frames, so the caller of each is the one before it, or compiled code.
struct InterpretedFrame {
  Method* method;
  // The local variables, then the operand stack, as the JVM specification numbers them.
  Value* slots;
  // The instruction being run. Valid whenever the frame can be seen: in a call, at a poll, in an exception.
  uint32_t bci;
  // What a synchronized method has locked.
  Ref locked;
  // The interpreter's own place in the method, valid while a callee runs.
  const Step* step;
};

}  // namespace demi
