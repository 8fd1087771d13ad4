// Java's monitors and identity hashes, which share the lock word.
#pragma once

#include <cstdint>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"
#include "runtime/threads/waiting.h"

namespace demi {

// May block, and so move the object.
void enter_monitor(Thread& thread, Object* object);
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

// Positive. Never blocks or collects.
int32_t identity_hash(Thread& thread, Object* object);

}  // namespace demi
