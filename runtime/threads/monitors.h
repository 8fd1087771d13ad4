// Java's monitors and identity hashes, which share the lock word. Frames keep no record of what they have locked.
#pragma once

#include <cstdint>

#include "runtime/heap/object.h"
#include "runtime/threads/thread.h"
#include "runtime/threads/waiting.h"

namespace demi {

// May block, and so move the object.
void enter_monitor(Thread& thread, Object* object);
// False if the thread does not hold it. Never blocks or collects.
bool exit_monitor(Thread& thread, Object* object);
bool holds_monitor(Thread& thread, Object* object);

enum class WaitResult : uint8_t { kWoken, kInterrupted, kNotOwner };
// Object.wait(). An interrupt that it reports is cleared.
WaitResult wait_on_monitor(Thread& thread, Object* object, Deadline deadline);
// False if the thread does not hold it. Never blocks or collects.
bool notify_monitor(Thread& thread, Object* object, bool all);

// Positive. Never blocks or collects.
int32_t identity_hash(Thread& thread, Object* object);

}  // namespace demi
