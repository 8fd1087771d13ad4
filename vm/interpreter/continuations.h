// Mounting a continuation, and suspending it. docs/continuations.md has the design.
//
// But for one, a function that suspends does not return: it leaves the C++ frames of the interpreter and of the exits
// behind, and run_continuation() does what they had yet to do. So none of those may own anything but handles.
#pragma once

#include <cstdint>

#include "runtime/threads/monitors.h"
#include "runtime/threads/thread.h"

namespace demi {

// The top frame is that of a native method, whose first argument is the continuation. Runs that, from its start if it
// has no suspended frames, until it ends or is suspended.
void run_continuation(Thread& thread, bool is_virtual_thread);

// Why a continuation cannot leave its carrier, in the library's numbers.
enum class Pin : int32_t { kNone = 0, kCriticalSection = 2, kNative = 3, kMonitor = 4 };

// These two are for the native method on top. The second suspends, unless it returns a reason.
Pin reason_to_stay(Thread& thread);
Pin yield_continuation(Thread& thread);
// For compiled code that is about to call a native method, with a continuation mounted. If that is the one that yields,
// and only resumed compiled frames are on the stack, this may suspend them at once. It then returns where the oldest
// has its return address, and the caller must return from that frame. Unlike a jump, this keeps later returns
// predictable.
uintptr_t* try_to_yield_by_returning(Thread& thread, const Method& native);

void enter_monitor_while_mounted(Thread& thread, Object* object);
// For a monitorenter, or the start of a synchronized method that has bytecode, in either tier.
inline void enter_monitor_or_suspend(Thread& thread, Object* object) {
  thread.mount == nullptr ? enter_monitor(thread, object) : enter_monitor_while_mounted(thread, object);
}
// For the native method of Object.wait(). Zero milliseconds are for ever.
WaitResult wait_or_suspend(Thread& thread, Object* object, int64_t millis);

}  // namespace demi
