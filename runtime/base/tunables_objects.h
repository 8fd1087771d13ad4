// Thresholds of escape analysis, locks, waiting and large objects.
#pragma once

#include <cstddef>
#include <cstdint>

namespace demi::tunables {

// clang-format off
inline constexpr int kObjectRounds = 12;  // Objects inside objects, or in a chain of phis, come apart one level in each round.
inline constexpr double kMixedShare = 0.1;  // Of the runs of a phi that also takes existing objects, that new ones need.
inline constexpr double kMixedEscapeShare = 0.5;  // Each use of such a phi costs a test, so it must save more.
inline constexpr int kLockGapNodes = 48;  // The most work that is taken into a locked region to join it to the next.
inline constexpr int32_t kLockedRounds = 32;  // Iterations for which a loop keeps a lock: a power of two, and brief.
inline constexpr double kLockedCallShare = 0.1;  // A loop with more calls may keep a lock for long, and gains little.
inline constexpr int kFirstLockSpin = 32;  // Pauses before a second look at a held lock: its owner gets work done meanwhile.
inline constexpr int kLastLockSpin = 512;  // Up to these, since a sleeper costs the owner a system call.
inline constexpr int64_t kWakeSpinNanos = 30'000;  // A wait that ends sooner is cheaper spun than slept.
inline constexpr size_t kSpareThreadMappings = 8;  // Ended threads whose memory is kept for the next to start.
inline constexpr size_t kStreamedBytes = 1 << 20;  // So much is zeroed past the cache, which is three times as fast as missing it.
inline constexpr size_t kMostOldStretch = 4;  // While large objects make full collections dear, the old space grows up to so many times as far.
inline constexpr size_t kZeroedAtOnce = 8 << 10;  // Of a buffer: allocation prefetches so far ahead, and both parts fit the first cache.
inline constexpr size_t kBuffersInEden = 64;  // A buffer doubles up to this fraction of eden, so that many threads waste little.
inline constexpr size_t kLongestBuffer = 256 << 10;  // And up to so many bytes, of which little prefetches another thread's.
// clang-format on

}  // namespace demi::tunables
