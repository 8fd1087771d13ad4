#include "runtime/heap/sizing.h"

#include <algorithm>

#include "runtime/base/clock.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/spaces.h"

namespace demi {
namespace {

// These two decide when memory has run out, which a program can tell, so they are no tunables. With less than this
// fraction of the heap free, it would do little but collect.
constexpr size_t kLeastFreeDivisor = 64;
// This fraction of that is kept for objects that compiled code never allocated.
constexpr size_t kReserveDivisor = 4;
// At least this fraction of the old space's growth is left for while a marking goes on.
constexpr size_t kMarkingMarginDivisor = 4;
// While survivors are promoted at once, this fraction of their space shows whether that is still right.
constexpr size_t kSampleDivisor = 16;

}  // namespace

Sizing::Sizing(size_t max_bytes, size_t initial_bytes)
    : max_bytes_(max_bytes),
      initial_bytes_(initial_bytes),
      eden_bytes_(std::min(tunables::smallest_eden, largest_eden())) {
  resize_old(0);
  resize_records(0, 0);
}

size_t Sizing::largest_eden() const {
  return std::min(kLargestEden, align_up(max_bytes_ / tunables::eden_divisor, kPageSize));
}
size_t Sizing::survivor_bytes() const {
  return eden_bytes_ / (kLargestEden / kLargestSurvivorSpace) / (do_survivors_last_ ? kSampleDivisor : 1);
}
size_t Sizing::least_free_bytes() const { return max_bytes_ / kLeastFreeDivisor; }
size_t Sizing::reserve_bytes() const { return least_free_bytes() / kReserveDivisor; }

size_t Sizing::least_old_limit() const { return std::max(tunables::least_old_growth, initial_bytes_); }

void Sizing::resize_eden(const YoungCollection& collection) {
  auto [stopping_ns, work_ns, running_ns, dead_share, lasting_share] = collection;
  do_survivors_last_ = lasting_share > tunables::lasting_survivor_share;
  int64_t goal_ns = tunables::gc_pause_millis * kNanosPerMilli;
  // Only what survives makes the work grow with eden.
  bool would_be_long = dead_share < tunables::harmless_dead_share && 2 * work_ns > goal_ns;
  auto avoidable_ns =
      static_cast<int64_t>(static_cast<double>(work_ns) * std::max(dead_share, tunables::least_dead_share));
  regret_ns_ = std::max<int64_t>(0, regret_ns_ + stopping_ns + avoidable_ns - running_ns / tunables::gc_fair_divisor);
  if (int64_t price = static_cast<int64_t>(eden_bytes_) * tunables::nanos_per_new_byte; would_be_long) {
    regret_ns_ = 0;
  } else if (regret_ns_ > price) {
    regret_ns_ -= price;
    eden_bytes_ = std::min(2 * eden_bytes_, largest_eden());
  }
  cheap_collections_ = (stopping_ns + work_ns) * tunables::gc_cheap_divisor < running_ns ? cheap_collections_ + 1 : 0;
  bool is_too_large = cheap_collections_ >= tunables::gc_cheap_run || (would_be_long && work_ns > goal_ns);
  if (is_too_large && eden_bytes_ >= 2 * tunables::smallest_eden) {
    eden_bytes_ = align_up(eden_bytes_ / 2, kPageSize);
    cheap_collections_ = 0;
  }
}

size_t Sizing::old_limit_for(size_t live_bytes, double least_share) const {
  size_t growth = std::max({std::min(live_bytes, tunables::doubled_old_bytes), tunables::least_old_growth,
                            static_cast<size_t>(least_share * static_cast<double>(live_bytes))});
  size_t free_bytes = max_bytes_ - std::min(live_bytes, max_bytes_);
  return std::min(std::max(live_bytes + growth, initial_bytes_), max_bytes_ - free_bytes / tunables::eden_divisor);
}

void Sizing::resize_old(size_t live_bytes, size_t grown_bytes) {
  old_limit_ = old_limit_for(live_bytes, tunables::least_growth_share);
  urgent_limit_ = old_limit_for(live_bytes, tunables::urgent_growth_share);
  size_t room = old_limit_ - std::min(live_bytes, old_limit_);
  marking_limit_ = old_limit_ - std::clamp(grown_bytes, room / kMarkingMarginDivisor, room);
}

// A marking takes time in proportion to both, so the growth that pays for it is too.
void Sizing::resize_records(size_t live_record_bytes, size_t live_heap_bytes) {
  record_limit_ = live_record_bytes + std::max({tunables::least_record_growth, live_record_bytes,
                                                live_heap_bytes / tunables::record_growth_divisor});
}

}  // namespace demi
