// Java's monitors and identity hashes, which share the lock word.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"
#include "runtime/threads/waiting.h"

namespace demi {

// May block, and so move the object.
void enter_monitor(Thread& thread, Object* object);
// False if it would have to block.
bool try_enter_monitor(Thread& thread, Object* object);
// False if the thread does not hold it. Never blocks or collects.
bool exit_monitor(Thread& thread, Object* object);
bool holds_monitor(Thread& thread, Object* object);

// A frame with structured locking keeps no record of its monitors, for its bytecode shows them. All others are noted
// with the frame that entered them, which is null for native code.
void enter_noted_monitor(Thread& thread, Object* object, const InterpretedFrame* frame);
// False if there is no such note. A frame is the thread's youngest. Neither function blocks or collects.
bool exit_noted_monitor(Thread& thread, Object* object, const InterpretedFrame* frame);
// Whether there were any.
bool exit_noted_monitors(Thread& thread, const InterpretedFrame* frame);

enum class WaitResult : uint8_t { kWoken, kInterrupted, kNotOwner };
// Object.wait(). An interrupt that it reports is cleared.
WaitResult wait_on_monitor(Thread& thread, Object* object, Deadline deadline);
// False if the thread does not hold it. Never blocks or collects.
bool notify_monitor(Thread& thread, Object* object, bool all);

// A virtual thread enters a monitor, or waits in one, off its carrier: it begins so, and then calls finish_waiting()
// each time that it is mounted. None of these blocks or collects.
struct SuspendedWaiter;
SuspendedWaiter& begin_entering(Thread& thread, Object* object);
// It holds the monitor, and releases it.
SuspendedWaiter& begin_waiting(Thread& thread, Object* object);
// Nothing, if the monitor is held: the thread will be unblocked to try again. Otherwise it has the monitor, and the
// waiter is gone. An interrupt that it reports is left for the library to clear.
std::optional<WaitResult> finish_waiting(Thread& thread, SuspendedWaiter& waiter);

// Positive. Never blocks or collects.
int32_t identity_hash(Thread& thread, Object* object);
// A thread's hashes are a fixed sequence. This moves it to another place, which is not zero, and returns where it was.
uint32_t exchange_hash_state(Thread& thread, uint32_t state);

}  // namespace demi
