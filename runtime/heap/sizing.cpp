#include "runtime/heap/sizing.h"

#include <algorithm>

#include "runtime/heap/spaces.h"

namespace demi {
namespace {

constexpr size_t kSmallestEden = 4 * kMiB;
// Eden doubles when a collection takes more than this part of the time, and halves after a run of far cheaper ones.
constexpr int64_t kDearShare = 33;
constexpr int64_t kCheapShare = 400;
constexpr int kCheapRun = 8;
constexpr size_t kLeastOldGrowth = 16 * kMiB;

}  // namespace

Sizing::Sizing(size_t max_bytes, size_t initial_bytes)
    : max_bytes_(max_bytes), initial_bytes_(initial_bytes), eden_bytes_(std::min(kSmallestEden, largest_eden())) {
  after_full_collection(0);
}

size_t Sizing::largest_eden() const { return std::min(kLargestEden, align_up(max_bytes_ / 4, kPageSize)); }
size_t Sizing::survivor_bytes() const { return eden_bytes_ / (kLargestEden / kLargestSurvivorSpace); }
size_t Sizing::least_free_bytes() const { return max_bytes_ / 64; }

void Sizing::after_young_collection(int64_t pause_ns, int64_t running_ns) {
  cheap_collections_ = pause_ns * kCheapShare < running_ns ? cheap_collections_ + 1 : 0;
  if (pause_ns * kDearShare > running_ns) {
    eden_bytes_ = std::min(2 * eden_bytes_, largest_eden());
  } else if (cheap_collections_ >= kCheapRun && eden_bytes_ >= 2 * kSmallestEden) {
    eden_bytes_ = align_up(eden_bytes_ / 2, kPageSize);
    cheap_collections_ = 0;
  }
}

void Sizing::after_full_collection(size_t live_bytes) {
  size_t wanted = std::max({2 * live_bytes, live_bytes + kLeastOldGrowth, initial_bytes_});
  // A quarter of what is free stays for eden.
  size_t free_bytes = max_bytes_ - std::min(live_bytes, max_bytes_);
  old_limit_ = std::min(wanted, max_bytes_ - free_bytes / 4);
}

}  // namespace demi
