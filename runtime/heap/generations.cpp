#include "runtime/heap/generations.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/width.h"

namespace demi {
namespace {

// What a large object must leave of a limit on mappings, for the rest of the VM.
constexpr size_t kRoomAfterAnObject = 8 * kMiB;

// A page fault costs as much as a thousand allocations, but a huge page is too much for a space that stays nearly
// empty.
void use_huge_pages_after_the_first(Region space) {
  if (space.size() > kHugePageSize) {
    madvise(at_address<void>(space.begin + kHugePageSize), space.size() - kHugePageSize, MADV_HUGEPAGE);
  }
}

}  // namespace

Generations::Generations(const Sizing& sizing, bool is_stressed) : sizing_(sizing), is_stressed_(is_stressed) {
  Region old_region{old_begin, old_begin + sizing.max_bytes() + kHugePageSize};
  reserve(kCardRegion, "the card table");
  reserve({kMirrorRegion.begin, old_region.end}, "the heap");
  for (Region space : {kLowSurvivorRegion, kEdenRegion, kHighSurvivorRegion, old_region})
    use_huge_pages_after_the_first(space);
  old_.initialize(sizing.max_bytes());
  open_eden(0);
}

// Takes at least `least` bytes of eden, and `most` if it has them. Empty if it cannot.
Region Generations::take_from_eden(size_t least, size_t most) {
  uintptr_t top = eden_top_.load(std::memory_order_relaxed);
  uintptr_t end = 0;
  do {
    if (top + least > eden_.end) return {};
    end = std::min(top + most, eden_.end);
  } while (!eden_top_.compare_exchange_weak(top, end, std::memory_order_relaxed));
  return {top, end};
}

Region Generations::take_young(Thread& thread, size_t bytes) {
  ThreadDetails& details = *thread.details;
  if (bytes > left_in_buffer(thread)) {
    // A buffer with room left is kept, and the object that does not fit goes beside it.
    if (left_in_buffer(thread) > tunables::wasted_buffer || is_stressed_) return take_from_eden(bytes, bytes);
    size_t most = std::min(sizing_.eden_bytes() / tunables::buffers_in_eden, tunables::longest_buffer);
    details.buffer_bytes = std::max(std::min(2 * details.buffer_bytes, most), tunables::smallest_buffer);
    Region buffer = take_from_eden(bytes, std::max(bytes, details.buffer_bytes));
    if (buffer.size() == 0) return {};
    drop_buffer(thread);
    thread.allocation_top = thread.allocation_end = buffer.begin;
    details.buffer_end = buffer.end;
    details.taken_bytes += buffer.size();
  }
  // The caller counts the object.
  details.taken_bytes -= bytes;
  uintptr_t start = std::exchange(thread.allocation_top, thread.allocation_top + bytes);
  uintptr_t end = std::max(thread.allocation_top, thread.allocation_end + tunables::zeroed_at_once);
  thread.allocation_end = end + kArrayDataOffset > details.buffer_end ? details.buffer_end : end;
  return {start, thread.allocation_end};
}

bool Generations::is_large(size_t bytes) const { return bytes > sizing_.eden_bytes() / tunables::large_object_divisor; }

// Under a limit on mappings, a large object is mapped whole or refused. Native code may hand it to the kernel
// untouched. The caller holds the old space's lock, or has stopped the world.
bool Generations::map_if_large(size_t bytes) {
  uintptr_t end = old_.objects().end + bytes;
  if (!maps_on_demand() || !is_large(bytes) || end <= old_mapped_end_) return true;
  if (!has_room_to_map(end - old_mapped_end_ + kRoomAfterAnObject) || !ensure_mapped({old_mapped_end_, end}))
    return false;
  old_mapped_end_ = end;
  return true;
}

Region Generations::take_old(size_t bytes, size_t old_limit) {
  std::lock_guard guard(old_lock_);
  if (old_.used() + bytes > std::min(old_limit, sizing_.max_bytes() - survivors_.size() - eden_.size())) return {};
  if (!map_if_large(bytes) || (old_.objects().end + bytes > kNarrowEnd && !has_wide_references())) return {};
  uintptr_t start = old_.take(bytes);
  size_t touched = std::min(bytes, old_untouched_ - start);
  note_old_growth();
  return {start, start + touched};
}

void Generations::note_old_growth() {
  old_untouched_ = std::max(old_untouched_, align_up(old_.objects().end + kPageSize, kPageSize));
  old_mapped_end_ = std::max(old_mapped_end_, old_untouched_);
}

Generations::Occupancy Generations::occupancy() {
  std::lock_guard guard(old_lock_);
  return {used(), std::max(old_.used(), sizing_.old_limit()) + survivors_.size() + eden_.size()};
}

bool Generations::has_room_for(size_t bytes) {
  return used() + bytes + sizing_.least_free_bytes() <= sizing_.max_bytes() && map_if_large(bytes);
}

void Generations::collect_young(size_t survivor_capacity) {
  Region emptied = std::exchange(survivors_, scavenge(old_, survivors_, survivor_capacity));
  note_old_growth();
  if (is_stressed_) {
    poison(emptied);
    poison(eden_used());
  }
  eden_.begin = eden_.end = eden_top_;
}

bool Generations::collect_old(bool clears_soft) {
  uintptr_t old_end = old_.objects().end;
  bool has_kept_soft = compact(old_, clears_soft);
  if (is_stressed_) poison({old_.objects().end, old_end});
  return has_kept_soft;
}

void Generations::open_eden(size_t old_bytes) {
  bool drifts = is_stressed_ && eden_top_ - kEdenRegion.begin < tunables::gc_stress_drift;
  uintptr_t begin = drifts ? eden_top_.load() : kEdenRegion.begin;
  size_t free_bytes = sizing_.max_bytes() - old_.used() - survivors_.size() - old_bytes;
  free_bytes -= std::min(free_bytes, sizing_.reserve_bytes());
  eden_ = {begin, begin + std::min(sizing_.eden_bytes(), free_bytes)};
  eden_top_ = begin;
}

void Generations::release_unneeded_young_pages() const {
  auto release_beyond = [](Region space, size_t bytes) {
    release_pages({space.begin + align_up(bytes, kHugePageSize), space.end});
  };
  release_beyond(kEdenRegion, sizing_.eden_bytes());
  for (Region space : {kLowSurvivorRegion, kHighSurvivorRegion}) {
    release_beyond(space, std::max(sizing_.survivor_bytes(), survivors_.size()));
  }
}

void Generations::release_unneeded_old_pages() {
  uintptr_t needed_end = old_begin + align_up(std::max(sizing_.old_limit(), old_.used()), kHugePageSize);
  release_pages({needed_end, old_untouched_});
  old_untouched_ = std::min(old_untouched_, needed_end);
}

void Generations::check() const { check_heap(old_, survivors_); }

}  // namespace demi
