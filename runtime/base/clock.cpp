#include "runtime/base/clock.h"

#include <ctime>

namespace demi {
namespace {

const int64_t kStartNs = read_clock_ns(CLOCK_MONOTONIC);

}  // namespace

int64_t read_clock_ns(int clock) noexcept {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kNanosPerSecond + now.tv_nsec;
}

int64_t monotonic_ns() { return read_clock_ns(CLOCK_MONOTONIC); }
int64_t uptime_ns() { return monotonic_ns() - kStartNs; }
int64_t wall_clock_ns() { return read_clock_ns(CLOCK_REALTIME); }

}  // namespace demi
