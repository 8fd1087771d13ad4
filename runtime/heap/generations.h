// What the young and the old spaces hold, and the memory behind them. It never decides to collect.
//
// The old objects, the survivors and all of eden together never exceed the heap's maximum, and the old space has that
// much address space. So whatever survives can be promoted, and running out of memory is decided between collections.
#pragma once

#include <array>
#include <atomic>

#include "runtime/base/locks.h"
#include "runtime/heap/sizing.h"
#include "runtime/heap/spaces.h"
#include "runtime/threads/details.h"
#include "runtime/threads/thread.h"

namespace demi {

inline size_t left_in_buffer(const Thread& thread) { return thread.details->buffer_end - thread.allocation_top; }

inline void drop_buffer(Thread& thread) {
  thread.details->taken_bytes -= left_in_buffer(thread);
  thread.allocation_top = thread.allocation_end = thread.details->buffer_end;
}

class Generations {
 public:
  // Under stress, threads get no buffers and what has been emptied is poisoned.
  Generations(const Sizing& sizing, bool is_stressed);

  // These take memory for an object, and return the part that has yet to be zeroed. It begins where the object does,
  // or at zero if there was no room. The first fails if a collection must come first.
  Region take(Thread& thread, size_t bytes) {
    return is_large(bytes) ? take_old(bytes, sizing_.old_limit()) : take_young(thread, bytes);
  }
  Region take_young(Thread& thread, size_t bytes);
  Region take_old(size_t bytes, size_t old_limit);
  Region take_rest_of_eden() { return {eden_top_.exchange(eden_.end), eden_.end}; }
  // Whether an object goes straight to the old space.
  bool is_large(size_t bytes) const;

  struct Occupancy {
    size_t used;
    size_t committed;
  };
  Occupancy occupancy();

  // The rest is for a stopped world.
  size_t used() const { return old_.used() + survivors_.size() + eden_used().size(); }
  size_t old_used() const { return old_.used(); }
  bool is_eden_mostly_used() const { return eden_used().size() > eden_.size() / 2; }
  bool has_room_for(size_t bytes);
  // They hold nothing but objects and zeros.
  std::array<Region, 3> used_regions() const { return {old_.objects(), survivors_, eden_used()}; }

  // Leaves eden closed.
  void collect_young(size_t survivor_capacity);
  // The young spaces are empty. Returns whether clearing soft references could free more.
  bool collect_old(bool clears_soft);
  // Leaves `old_bytes` of the heap for an object that is about to go to the old space.
  void open_eden(size_t old_bytes);
  // After the sizes have changed.
  void release_unneeded_young_pages() const;
  void release_unneeded_old_pages();
  // Eden is empty.
  void check() const;

 private:
  Region eden_used() const { return {eden_.begin, eden_top_}; }
  Region take_from_eden(size_t least, size_t most);
  bool map_if_large(size_t bytes);
  void note_old_growth();

  const Sizing& sizing_;
  const bool is_stressed_;
  Region eden_{};
  std::atomic<uintptr_t> eden_top_ = 0;
  Region survivors_{kLowSurvivorRegion.begin, kLowSurvivorRegion.begin};
  // Guards what follows while the world runs.
  Mutex old_lock_{Rank::kOldSpace};
  OldSpace old_;
  // From here on the old space has no memory behind it, and so is zero.
  uintptr_t old_untouched_ = old_begin;
  // Giving pages back leaves them mapped, so this never falls.
  uintptr_t old_mapped_end_ = old_begin;
};

}  // namespace demi
