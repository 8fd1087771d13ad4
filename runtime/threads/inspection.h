// What thread dumps and management ask about another thread.
#pragma once

#include <cstdint>

#include "runtime/threads/thread.h"

namespace demi {

// The object whose monitor the thread is blocked on or waits in, or null. The world is stopped.
Object* awaited_object(const Thread& thread);

int64_t processor_time_ns(const Thread& thread);

}  // namespace demi
