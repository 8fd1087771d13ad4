// What thread dumps and management ask about another thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "runtime/threads/thread.h"

namespace demi {

// The object whose monitor the thread is blocked on or waits in, or null. The world is stopped.
Object* awaited_object(const Thread& thread);

// See enter_noted_monitor().
struct NotedLock {
  const InterpretedFrame* frame;
  Ref object;
};
// The world is stopped.
std::span<const NotedLock> noted_locks(const Thread& thread);

// For a monitor's lock; or in Object.wait(), a sleep or a park.
enum class WaitKind : uint8_t { kBlocked, kWaiting };
struct WaitTally {
  int64_t count;
  int64_t ns;
};
// Waits are always counted, but timed only while this is set.
inline std::atomic<bool> times_waits = false;
// The world is stopped for these two.
WaitTally wait_tally(const Thread& thread, WaitKind kind);
void reset_wait_times(Thread& thread);

// As the kernel numbers it; zero until it runs.
int native_thread_id(const Thread& thread);
int64_t processor_time_ns(const Thread& thread);
// The part of that which was spent outside the kernel.
int64_t user_time_ns(const Thread& thread);

}  // namespace demi
