// A thread that starts to run needs a fence between its store and its load: see safepoint.cpp. That is most of what a
// downcall costs, so once downcalls are hot the kernel supplies it instead, to all threads, whenever the world stops.
#pragma once

#include <atomic>

namespace demi {

// Once set, it stays so. A thread that reads it as true *after* its store may leave its fence out: a stop that read it
// as false had made its request before, and any later one fences that thread.
inline std::atomic<bool> stops_fence_all = false;

// Sets the flag a little later, unless the kernel cannot do this. It never blocks.
void move_fences_to_stops();
// Between the request to stop and the first look at the threads.
void fence_other_threads();

}  // namespace demi
