// What the beans for memory announce: collections, and the crossing of thresholds. Both are noted where they happen,
// and a thread that starts with the first listener or threshold tells the library.
#pragma once

#include "vm/natives/management/memory_beans.h"

namespace demi {

// Gives the pool's present usage. Whoever sees that a threshold is exceeded can thus wait for its count to rise.
PoolUsage check_usage_threshold(bool of_heap);

}  // namespace demi
