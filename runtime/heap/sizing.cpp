#include "runtime/heap/sizing.h"

#include <algorithm>

#include "runtime/base/tunables.h"
#include "runtime/heap/spaces.h"

namespace demi {
namespace {

// These two decide when memory has run out, which a program can tell, so they are no tunables. With less than this
// fraction of the heap free, it would do little but collect.
constexpr size_t kLeastFreeDivisor = 64;
// This fraction of that is kept for objects that compiled code never allocated.
constexpr size_t kReserveDivisor = 4;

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
size_t Sizing::survivor_bytes() const { return eden_bytes_ / (kLargestEden / kLargestSurvivorSpace); }
size_t Sizing::least_free_bytes() const { return max_bytes_ / kLeastFreeDivisor; }
size_t Sizing::reserve_bytes() const { return least_free_bytes() / kReserveDivisor; }

void Sizing::resize_eden(int64_t pause_ns, int64_t running_ns, double dead_share) {
  auto avoidable_ns =
      static_cast<int64_t>(static_cast<double>(pause_ns) * std::max(dead_share, tunables::least_dead_share));
  regret_ns_ = std::max<int64_t>(0, regret_ns_ + avoidable_ns - running_ns / tunables::gc_fair_divisor);
  for (int64_t price = 0; regret_ns_ > (price = static_cast<int64_t>(eden_bytes_) * tunables::nanos_per_new_byte);) {
    regret_ns_ -= price;
    eden_bytes_ = std::min(2 * eden_bytes_, largest_eden());
  }
  cheap_collections_ = pause_ns * tunables::gc_cheap_divisor < running_ns ? cheap_collections_ + 1 : 0;
  if (cheap_collections_ >= tunables::gc_cheap_run && eden_bytes_ >= 2 * tunables::smallest_eden) {
    eden_bytes_ = align_up(eden_bytes_ / 2, kPageSize);
    cheap_collections_ = 0;
  }
}

// Large objects that die young are as cheap to collect in great numbers as in small ones.
void Sizing::stretch_old(int64_t pause_ns, int64_t running_ns) {
  old_regret_ns_ = std::max<int64_t>(0, old_regret_ns_ + pause_ns - running_ns / tunables::gc_fair_divisor);
  if (old_regret_ns_ > static_cast<int64_t>(old_limit_) * tunables::nanos_per_new_byte) {
    old_stretch_ = std::min(2 * old_stretch_, tunables::most_old_stretch);
    old_regret_ns_ = 0;
  } else if (pause_ns * tunables::gc_cheap_divisor < running_ns) {
    old_stretch_ = std::max<size_t>(old_stretch_ / 2, 1);
  }
}

void Sizing::resize_old(size_t live_bytes) {
  size_t growth = std::max((tunables::old_growth_factor - 1) * live_bytes, tunables::least_old_growth);
  size_t wanted = std::max(live_bytes + old_stretch_ * growth, initial_bytes_);
  size_t free_bytes = max_bytes_ - std::min(live_bytes, max_bytes_);
  old_limit_ = std::min(wanted, max_bytes_ - free_bytes / tunables::eden_divisor);
}

// A full collection takes time in proportion to both, so the growth that pays for it is too.
void Sizing::resize_records(size_t live_record_bytes, size_t live_heap_bytes) {
  record_limit_ = live_record_bytes + std::max({tunables::least_record_growth, live_record_bytes,
                                                live_heap_bytes / tunables::record_growth_divisor});
}

}  // namespace demi
