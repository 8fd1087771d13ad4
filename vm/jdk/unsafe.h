// The natives of jdk.internal.misc.Unsafe.
#pragma once

#include "runtime/threads/thread.h"

namespace demi {

// Initializes UnsafeConstants, and overwrites its fields with the facts of this machine.
bool fill_unsafe_constants(Thread& thread);

}  // namespace demi
