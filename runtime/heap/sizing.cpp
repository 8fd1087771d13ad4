#include "runtime/heap/sizing.h"

#include <algorithm>

#include "runtime/heap/spaces.h"

namespace demi {
namespace {

constexpr size_t kLeastRecordGrowth = 16 * kMiB;
constexpr size_t kSmallestEden = 4 * kMiB;
// Collections may take one part in this many of the time.
constexpr int64_t kFairShare = 50;
// About what the first touch of memory costs. Eden doubles once collections have cost that much beyond their share.
constexpr int64_t kNanosPerNewByte = 1;
constexpr double kLeastDeadShare = 0.15;
// Eden halves after this many collections in a row that took less than one part in kCheapShare.
constexpr int kCheapRun = 16;
constexpr int64_t kCheapShare = 400;
constexpr size_t kLeastOldGrowth = 16 * kMiB;

}  // namespace

Sizing::Sizing(size_t max_bytes, size_t initial_bytes)
    : max_bytes_(max_bytes), initial_bytes_(initial_bytes), eden_bytes_(std::min(kSmallestEden, largest_eden())) {
  resize_old(0);
  resize_records(0, 0);
}

size_t Sizing::largest_eden() const { return std::min(kLargestEden, align_up(max_bytes_ / 4, kPageSize)); }
size_t Sizing::survivor_bytes() const { return eden_bytes_ / (kLargestEden / kLargestSurvivorSpace); }
size_t Sizing::least_free_bytes() const { return max_bytes_ / 64; }

void Sizing::resize_eden(int64_t pause_ns, int64_t running_ns, double dead_share) {
  // A larger eden saves little where everything lives on, but it may be about to die.
  auto avoidable_ns = static_cast<int64_t>(static_cast<double>(pause_ns) * std::max(dead_share, kLeastDeadShare));
  regret_ns_ = std::max<int64_t>(0, regret_ns_ + avoidable_ns - running_ns / kFairShare);
  for (int64_t price = 0; regret_ns_ > (price = static_cast<int64_t>(eden_bytes_) * kNanosPerNewByte);) {
    regret_ns_ -= price;
    eden_bytes_ = std::min(2 * eden_bytes_, largest_eden());
  }
  cheap_collections_ = pause_ns * kCheapShare < running_ns ? cheap_collections_ + 1 : 0;
  if (cheap_collections_ >= kCheapRun && eden_bytes_ >= 2 * kSmallestEden) {
    eden_bytes_ = align_up(eden_bytes_ / 2, kPageSize);
    cheap_collections_ = 0;
  }
}

void Sizing::resize_old(size_t live_bytes) {
  size_t wanted = std::max({2 * live_bytes, live_bytes + kLeastOldGrowth, initial_bytes_});
  // A quarter of what is free stays for eden.
  size_t free_bytes = max_bytes_ - std::min(live_bytes, max_bytes_);
  old_limit_ = std::min(wanted, max_bytes_ - free_bytes / 4);
}

// A full collection takes time in proportion to both, so the growth that pays for it is too.
void Sizing::resize_records(size_t live_record_bytes, size_t live_heap_bytes) {
  record_limit_ = live_record_bytes + std::max({kLeastRecordGrowth, live_record_bytes, live_heap_bytes / 2});
}

}  // namespace demi
