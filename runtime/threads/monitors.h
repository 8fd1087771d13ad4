// Java's monitors and identity hashes, which share the lock word. Frames keep no record of what they have locked.
#pragma once

#include <cstdint>

#include "runtime/heap/object.h"
#include "runtime/threads/thread.h"

namespace demi {

// May block, and so move the object.
void enter_monitor(Thread& thread, Object* object);
// False if the thread does not hold it. Never blocks or collects.
bool exit_monitor(Thread& thread, Object* object);
bool holds_monitor(Thread& thread, Object* object);

// Positive. Never blocks or collects.
int32_t identity_hash(Thread& thread, Object* object);

}  // namespace demi
