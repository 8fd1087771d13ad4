// What the files of runtime/threads share, and show to nobody but the collector.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "runtime/objects/roots.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/thread.h"

namespace demi {

struct Monitor;

// The values of is_running. The collector sets the last two. Until the thread has run again, young collections then
// pass over its frames and handles, and with the last so does the marking that is going on.
inline constexpr uint32_t kIsBlocked = 0;
inline constexpr uint32_t kIsRunning = 1;
inline constexpr uint32_t kIsBlockedWithOldFrames = 2;
inline constexpr uint32_t kIsBlockedWithSettledFrames = 3;

struct ThreadDetails {
  Futex is_running = kIsBlocked;
  int critical_depth = 0;
  int extra_stack_depth = 0;
  // See request_attention().
  std::atomic<bool> needs_attention = false;

  // See wait_for_wake().
  Futex alarm = 0;
  std::atomic<bool> has_permit = false;

  // The monitor that the thread is blocked on, or waits in.
  const Monitor* awaited_monitor = nullptr;
  // From the oldest.
  std::vector<NotedLock> noted_locks;
  // By WaitKind, without the time of the wait that is going on; and when that began, or zero if it is not timed.
  std::array<WaitTally, 2> waits{};
  int64_t wait_began_ns = 0;
  // Zero until the native thread runs.
  std::atomic<clockid_t> processor_clock = 0;

  // For the next virtual thread that it mounts, or zero.
  uint32_t spare_lock_id = 0;

  uint32_t hash_state = 0;
  // How much the next allocation buffer should hold.
  size_t buffer_bytes = 0;
  // The buffer goes on to here. What lies beyond Thread::allocation_end is not yet zeroed, and looks like a dead array.
  uintptr_t buffer_end = 0;
  // What the thread has allocated, and what is left of its buffer.
  size_t taken_bytes = 0;
  size_t stack_bytes = 0;
  // The stack that there is for crossings between the tiers, and how much of it stack_floor has been lowered by.
  size_t crossing_bytes = 0;
  size_t discounted_bytes = 0;
  // One mapping: the signal stack, the handles, and the interpreter's frames and slots.
  Region memory{};
  Ref* handles = nullptr;
};

// The list of threads. A thread joins it blocked, and leaves it running, as its last act.
void add_thread(Thread& thread);
void remove_thread(Thread& thread);

// Blocks until wake() has been called since it last returned, until the deadline, or for no reason.
void wait_for_wake(Thread& thread, Deadline deadline, Haste haste);
bool is_interrupted(Thread& thread);
// Clears the flag, and says whether it was set.
bool take_interrupt(Thread& thread);

// Waits for a condition, an interrupt or the deadline. Whoever makes the condition true then calls wake().
template <typename Condition>
void wait_until(Thread& thread, Deadline deadline, Condition is_done, Haste haste = Haste::kEager) {
  while (!is_done() && !is_interrupted(thread) && (deadline == kNever || monotonic_ns() < deadline)) {
    wait_for_wake(thread, deadline, haste);
  }
}

// Puts the lock word back into each object whose monitor is idle. The world is stopped, and nothing has moved yet.
void deflate_monitors();
// The objects of the monitors that are left, and of the noted locks.
void visit_monitors(RootVisitor& visitor);

}  // namespace demi
