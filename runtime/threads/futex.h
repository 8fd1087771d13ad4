// The kernel's wait on a word, which all waiting here is made of.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>

#include "runtime/base/clock.h"
#include "runtime/base/tunables.h"
#include "runtime/threads/waiting.h"

namespace demi {

using Futex = std::atomic<uint32_t>;

// Sleeps if the word holds `expected`. It may return early, so the caller loops.
inline void futex_wait(Futex& word, uint32_t expected, Deadline deadline = kNever) {
  timespec until{deadline / kNanosPerSecond, deadline % kNanosPerSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == kNever ? nullptr : &until, nullptr,
          FUTEX_BITSET_MATCH_ANY);
}

inline void futex_wake(Futex& word, int count = INT32_MAX) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count); }

// Whether `is_done` came true in about the time that sleeping and waking would take. It asks ever less often, since
// each look takes the cache line from the thread that is being waited for.
template <typename Condition>
bool spin_until(Condition is_done, int shortest = tunables::shortest_spin, int longest = tunables::longest_spin) {
  for (int pauses = shortest; pauses <= longest; pauses *= 2) {
    if (is_done()) return true;
    for (int i = 0; i < pauses; ++i) __builtin_ia32_pause();
  }
  return is_done();
}

}  // namespace demi
