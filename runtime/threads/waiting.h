// Sleeping, parking and interrupting, and the status that a thread shows while it waits.
#pragma once

#include <cstdint>

#include "runtime/threads/thread.h"

namespace demi {

// The values of Thread.threadStatus, which are JVMTI's.
enum class ThreadStatus : int32_t {
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xe1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1a1,
  kParked = 0x291,
  kTimedParked = 0x2a1,
  kBlocked = 0x401,
};

// The offsets of the fields of java.lang.Thread that waiting uses. Set before any thread has a java_thread.
struct ThreadLayout {
  uint32_t status;
  uint32_t interrupted;
  // Of the reference to the object that has the status; zero if that is the Thread itself.
  uint32_t holder = 0;
};
inline ThreadLayout thread_layout;

// Null while the constructor has yet to make it.
Object* field_holder_of(Object* java_thread);

void set_status(Thread& thread, ThreadStatus status);

// A time on the monotonic clock.
using Deadline = int64_t;
inline constexpr Deadline kNever = INT64_MAX;
// `count` units from now, or as late as can be told from kNever.
Deadline deadline_after(int64_t count, int64_t unit_ns);

// False if the thread was interrupted, which this clears.
bool sleep_until(Thread& thread, Deadline deadline);
// An eager thread spins before it sleeps. That is bad for one that wants a lock: it would take the lock from a thread
// that is busy with it, at every chance.
enum class Haste : uint8_t { kEager, kPatient };
// As LockSupport has them. Parking leaves an interrupt set.
void park(Thread& thread, Deadline deadline, Haste haste = Haste::kEager);
void unpark(Thread& target);
// Makes a waiting thread look at its interrupt flag again.
void wake(Thread& target);

}  // namespace demi
