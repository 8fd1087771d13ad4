#include "runtime/heap/generations.h"

#include <algorithm>
#include <utility>

#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/scavenger.h"
#include "runtime/heap/width.h"

namespace demi {
namespace {

// What a large object must leave of a limit on mappings, for the rest of the VM.
constexpr size_t kRoomAfterAnObject = 8 * kMiB;

// What is promoted at once, revived blocks included, would fit in the young region. Less than as much again is wasted,
// and each worker leaves some blocks open.
constexpr size_t kPromotionRoom = 2 * kYoungRegion.size() + kMostWorkers * kMiB;
// Holes that are too small to use may make the old space's addresses outgrow its objects by this fraction.
constexpr size_t kSpreadDivisor = 8;
// Reading a card takes about as long as copying so many bytes.
constexpr size_t kCopiedBytesPerCard = 128;

Region old_addresses() {
#ifdef __SANITIZE_ADDRESS__
  return {kYoungRegion.end, 2046 * kMiB};
#else
  return {std::max(kYoungRegion.end, kNarrowEnd - tunables::narrow_old_bytes / kHugePageSize * kHugePageSize),
          kHeapRegion.end};
#endif
}

Region old_region(size_t max_bytes) {
  Region all = old_addresses();
  size_t wanted = align_up(max_bytes + max_bytes / kSpreadDivisor, kHugePageSize) + kPromotionRoom;
  return {all.begin, std::min(all.end, all.begin + wanted)};
}

Region other_survivor_space(Region survivors) {
  return survivors.begin == kLowSurvivorRegion.begin ? kHighSurvivorRegion : kLowSurvivorRegion;
}

}  // namespace

size_t Generations::largest_heap() { return old_addresses().size() - kPromotionRoom; }

Generations::Generations(const Sizing& sizing, bool is_stressed)
    : sizing_(sizing),
      is_stressed_(is_stressed),
      poisons_(is_stressed || tunables::check_heap != 0),
      old_(old_region(sizing.max_bytes())) {
  reserve(kCardRegion, "the card table");
  reserve({kMirrorRegion.begin, old_.region().end}, "the heap");
  for (Region space : {kLowSurvivorRegion, kEdenRegion, kHighSurvivorRegion, old_.region(), Cards::of(old_.region())})
    use_huge_pages_after_the_first(space);
  set_fate(kEdenRegion, Fate::kCopy);
  open_eden();
}

// Takes at least `least` bytes of eden, and `most` if it has them. Empty if it cannot.
Region Generations::take_from_eden(size_t least, size_t most, uintptr_t limit) {
  uintptr_t top = eden_top_.load(std::memory_order_relaxed);
  uintptr_t end = 0;
  do {
    if (top + least > limit) return {};
    end = std::min(top + most, limit);
  } while (!eden_top_.compare_exchange_weak(top, end, std::memory_order_relaxed));
  return {top, end};
}

Region Generations::take_from_reserve(size_t bytes) {
  return take_from_eden(bytes, bytes, std::min(eden_.end + sizing_.reserve_bytes(), kEdenRegion.end));
}

Region Generations::take_rest_of_eden() { return take_from_eden(0, kLargestEden, eden_.end); }

Region Generations::take(Thread& thread, size_t bytes) {
  if (!is_large(bytes)) return take_young(thread, bytes);
  std::lock_guard guard(large_lock_);
  bool is_collection_due = fresh_large_bytes_ != 0 && fresh_large_bytes_ + bytes > sizing_.eden_bytes();
  if (is_collection_due || old_.footprint() + survivors_.size() + eden_.size() + bytes > sizing_.max_bytes()) return {};
  return take_large(bytes, has_wide_references() ? kHeapRegion.end : kNarrowEnd);
}

Region Generations::take_after_collection(Thread& thread, size_t bytes) {
  bool has_room = used() + bytes + sizing_.least_free_bytes() <= sizing_.max_bytes();
  Region stale{};
  if (has_room && is_large(bytes) && old_.footprint() + bytes <= sizing_.max_bytes()) {
    stale = take_large(bytes, kHeapRegion.end);
    widen_if_needed();
  }
  // After a failure the little that is free serves the code that handles the error.
  open_eden();
  return has_room && !is_large(bytes) ? take_young(thread, bytes) : stale;
}

Region Generations::take_young(Thread& thread, size_t bytes) {
  ThreadDetails& details = *thread.details;
  if (bytes > left_in_buffer(thread)) {
    // A buffer with room left is kept, and the object that does not fit goes beside it.
    if (left_in_buffer(thread) > tunables::wasted_buffer || is_stressed_)
      return take_from_eden(bytes, bytes, eden_.end);
    size_t most = std::min(sizing_.eden_bytes() / tunables::buffers_in_eden, tunables::longest_buffer);
    details.buffer_bytes = std::max(std::min(2 * details.buffer_bytes, most), tunables::smallest_buffer);
    Region buffer = take_from_eden(bytes, std::max(bytes, details.buffer_bytes), eden_.end);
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

bool Generations::is_large(size_t bytes) const {
  return bytes > std::min(tunables::large_object_bytes, sizing_.eden_bytes() / 2);
}

// The caller holds the lock, or has stopped the world. Under a limit on mappings, a large object is mapped whole or
// refused, for native code may hand it to the kernel untouched.
Region Generations::take_large(size_t bytes, uintptr_t limit) {
  mapped_end_ = std::max(mapped_end_, old_.extent().end);
  uintptr_t end = old_.extent().end + bytes;
  if (end > mapped_end_ && !has_room_to_map(end - mapped_end_ + kRoomAfterAnObject))
    limit = std::min(limit, mapped_end_);
  auto [blocks, stale_bytes] = old_.take_blocks(bytes, std::min(limit, old_.region().end - kPromotionRoom));
  if (blocks.size() == 0) return {};
  if (!ensure_mapped(blocks)) {
    old_.give_back(blocks);
    return {};
  }
  mapped_end_ = std::max(mapped_end_, blocks.end);
  fate_of(object_at(blocks.begin)) = Fate::kKeepInPlace;
  large_objects_.push_back(blocks);
  large_bytes_ += blocks.size();
  fresh_large_bytes_ += blocks.size();
  return {blocks.begin, blocks.begin + std::min(bytes, stale_bytes)};
}

void Generations::widen_if_needed() const {
  if (old_.extent().end > kNarrowEnd) widen_references();
}

Generations::Occupancy Generations::occupancy() {
  std::lock_guard guard(large_lock_);
  size_t old_bytes = std::max({old_.touched_bytes(), old_.used() + large_bytes_, sizing_.old_limit()});
  return {used(), old_bytes + survivors_.size() + eden_.size()};
}

bool Generations::is_overgrown() const {
  return old_.footprint() > sizing_.max_bytes() || old_.extent().end > old_.region().end - kPromotionRoom;
}

bool Generations::has_sparse_blocks_to_spare() const {
  return old_footprint() > sizing_.old_limit() && old_.has_sparse_blocks();
}

void Generations::for_each_object(const ObjectVisitor& visit) const {
  auto visit_all = [&](Region objects) { demi::for_each_object(objects, visit); };
  old_.objects().for_each_run(old_.extent(), true, visit_all);
  for (Region blocks : large_objects_) visit(object_at(blocks.begin));
  visit_all(survivors_);
  visit_all(eden_used());
}

double Generations::collect_young(size_t survivor_capacity) {
  std::vector<Card> cards = old_.take_dirty_cards();
  if (marking_) marking_->note_changes(cards);
  size_t card_work_bytes = cards.size() * kCopiedBytesPerCard;
  size_t workers = workers_for(std::max(young_work_bytes_, card_work_bytes));
  while (promoters_.size() < workers) promoters_.emplace_back(old_);

  Region space = other_survivor_space(survivors_);
  set_fate(space, Fate::kSurvivor);
  Region to_space{space.begin, space.begin + survivor_capacity / kObjectAlignment * kObjectAlignment};
  Scavenged scavenged = scavenge(cards, std::span(promoters_).first(workers), to_space);
  set_fate(space, Fate::kPromote);
  young_work_bytes_ = scavenged.copied_bytes + card_work_bytes;

  if (poisons_) {
    poison(survivors_);
    poison(eden_used());
  }
  size_t survivor_bytes = std::exchange(survivors_, scavenged.survivors).size();
  eden_.begin = eden_.end = eden_top_;
  settle_large_objects();
  old_.free_emptied_blocks(poisons_);
  widen_if_needed();
  return static_cast<double>(scavenged.aged_bytes) / static_cast<double>(survivor_bytes + 1);
}

void Generations::settle_large_objects() {
  fresh_large_bytes_ = freed_large_bytes_ = 0;
  std::erase_if(large_objects_, [&](Region blocks) {
    Object* object = object_at(blocks.begin);
    Fate fate = std::exchange(fate_of(object), Fate::kOld);
    if (fate == Fate::kSurvivor) {
      fate_of(object) = Fate::kPromoteInPlace;
      return false;
    }
    large_bytes_ -= blocks.size();
    if (fate == Fate::kOld) {
      old_.admit(place_of(object));
    } else {
      if (poisons_) poison({blocks.begin, blocks.begin + kCardSize});
      freed_large_bytes_ += blocks.size();
      old_.give_back(blocks);
    }
    return true;
  });
}

void Generations::begin_marking() {
  if (poisons_ || has_sparse_blocks_to_spare()) old_.choose_sparse_blocks();
  marking_.emplace(old_, /*clears_soft=*/false).note_changed_arenas();
}

bool Generations::try_to_end_marking(Deadline deadline) {
  // The young collection has linked the references that it cleared.
  marking_->note_changes(old_.take_dirty_cards());
  if (!marking_->try_to_complete(workers_for(old_.used()), deadline)) return false;
  promoters_.clear();
  if (poisons_) poison_unmarked(old_);
  if (old_.keep_only_marked()) remember_young_roots();
  marking_.reset();
  return true;
}

bool Generations::compact_old(bool clears_soft) {
  if (marking_) old_.forget_marking();
  promoters_.clear();
  int workers = workers_for(old_.used());
  marking_.emplace(old_, clears_soft).try_to_complete(workers);
  bool has_kept_soft = marking_->has_kept_soft();
  marking_.reset();
  compact(old_, workers, poisons_);
  return has_kept_soft;
}

void Generations::open_eden() {
  bool drifts = is_stressed_ && eden_top_ - kEdenRegion.begin < tunables::gc_stress_drift;
  uintptr_t begin = drifts ? eden_top_.load() : kEdenRegion.begin;
  size_t taken_bytes = old_.used() + large_bytes_ + survivors_.size() + sizing_.reserve_bytes();
  size_t free_bytes = sizing_.max_bytes() - std::min(taken_bytes, sizing_.max_bytes());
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

void Generations::release_unneeded_old_pages(size_t most_bytes) {
  size_t needed_bytes = std::max(sizing_.old_limit(), old_footprint()) + large_bytes_ + freed_large_bytes_;
  old_.release_memory(align_up(needed_bytes, kHugePageSize), most_bytes);
}

void Generations::check() const {
  check_heap(old_, survivors_, [&](const ObjectVisitor& visit) { for_each_object(visit); });
}

}  // namespace demi
