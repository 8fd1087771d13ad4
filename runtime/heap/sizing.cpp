#include "runtime/heap/sizing.h"

#include <algorithm>

#include "runtime/base/tunables.h"
#include "runtime/heap/spaces.h"

namespace demi {

Sizing::Sizing(size_t max_bytes, size_t initial_bytes)
    : max_bytes_(max_bytes),
      initial_bytes_(initial_bytes),
      eden_bytes_(std::min(tunables::kSmallestEden, largest_eden())) {
  resize_old(0);
  resize_records(0, 0);
}

size_t Sizing::largest_eden() const {
  return std::min(kLargestEden, align_up(max_bytes_ / tunables::kEdenDivisor, kPageSize));
}
size_t Sizing::survivor_bytes() const { return eden_bytes_ / (kLargestEden / kLargestSurvivorSpace); }
size_t Sizing::least_free_bytes() const { return max_bytes_ / tunables::kLeastFreeDivisor; }
size_t Sizing::reserve_bytes() const { return least_free_bytes() / tunables::kReserveDivisor; }

void Sizing::resize_eden(int64_t pause_ns, int64_t running_ns, double dead_share) {
  auto avoidable_ns =
      static_cast<int64_t>(static_cast<double>(pause_ns) * std::max(dead_share, tunables::kLeastDeadShare));
  regret_ns_ = std::max<int64_t>(0, regret_ns_ + avoidable_ns - running_ns / tunables::kFairShare);
  for (int64_t price = 0; regret_ns_ > (price = static_cast<int64_t>(eden_bytes_) * tunables::kNanosPerNewByte);) {
    regret_ns_ -= price;
    eden_bytes_ = std::min(2 * eden_bytes_, largest_eden());
  }
  cheap_collections_ = pause_ns * tunables::kCheapShare < running_ns ? cheap_collections_ + 1 : 0;
  if (cheap_collections_ >= tunables::kCheapRun && eden_bytes_ >= 2 * tunables::kSmallestEden) {
    eden_bytes_ = align_up(eden_bytes_ / 2, kPageSize);
    cheap_collections_ = 0;
  }
}

// Large objects that die young are as cheap to collect in great numbers as in small ones.
void Sizing::stretch_old(int64_t pause_ns, int64_t running_ns) {
  old_regret_ns_ = std::max<int64_t>(0, old_regret_ns_ + pause_ns - running_ns / tunables::kFairShare);
  if (old_regret_ns_ > static_cast<int64_t>(old_limit_) * tunables::kNanosPerNewByte) {
    old_stretch_ = std::min(2 * old_stretch_, tunables::kMostOldStretch);
    old_regret_ns_ = 0;
  } else if (pause_ns * tunables::kCheapShare < running_ns) {
    old_stretch_ = std::max<size_t>(old_stretch_ / 2, 1);
  }
}

void Sizing::resize_old(size_t live_bytes) {
  size_t growth = std::max((tunables::kOldGrowthFactor - 1) * live_bytes, tunables::kLeastOldGrowth);
  size_t wanted = std::max(live_bytes + old_stretch_ * growth, initial_bytes_);
  size_t free_bytes = max_bytes_ - std::min(live_bytes, max_bytes_);
  old_limit_ = std::min(wanted, max_bytes_ - free_bytes / tunables::kEdenDivisor);
}

// A full collection takes time in proportion to both, so the growth that pays for it is too.
void Sizing::resize_records(size_t live_record_bytes, size_t live_heap_bytes) {
  record_limit_ = live_record_bytes + std::max({tunables::kLeastRecordGrowth, live_record_bytes,
                                                live_heap_bytes / tunables::kRecordGrowthDivisor});
}

}  // namespace demi
