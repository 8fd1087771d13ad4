// The monotonic clock that events, timeouts and System.nanoTime() share.
#pragma once

#include <cstdint>

namespace demi {

inline constexpr int64_t kNanosPerMicro = 1000;
inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

// Any clock that clock_gettime() knows.
int64_t read_clock_ns(int clock) noexcept;

int64_t monotonic_ns();
// Since the process started.
int64_t uptime_ns();
// Since 1970. It may jump.
int64_t wall_clock_ns();

}  // namespace demi
