// Running a method that is declared native, and is no builtin.
#pragma once

#include "runtime/frames/interpreted_frame.h"
#include "runtime/threads/thread.h"

namespace demi {

// `frame` is on top, its slots hold the arguments, and a synchronized method has taken its lock. The first call binds
// the method, in Method::prepared, to a library's function, or throws UnsatisfiedLinkError.
Value call_native(Thread& thread, InterpretedFrame& frame);

// For RegisterNatives. Null unbinds. A builtin is run in spite of it.
void bind_native(Method& method, void* function);

}  // namespace demi
