// What the young and the old spaces hold, and the memory behind them. It never decides to collect.
//
// The objects, with all of eden, never exceed the heap's maximum. The old space has addresses for more, of which the
// last kPromotionRoom are free whenever a young collection begins. So whatever survives can be promoted, and running
// out of memory is decided between collections.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/crew.h"
#include "runtime/heap/marking.h"
#include "runtime/heap/promoter.h"
#include "runtime/heap/sizing.h"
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
  static size_t largest_heap();

  // Under stress threads get no buffers.
  Generations(const Sizing& sizing, bool is_stressed);

  // These take memory for an object, and return the part that has yet to be zeroed. It begins where the object does,
  // or at zero if there was no room. The first fails if a collection must come first.
  Region take(Thread& thread, size_t bytes);
  // With the world stopped, and eden closed. It opens that.
  Region take_after_collection(Thread& thread, size_t bytes);
  Region take_from_reserve(size_t bytes);
  Region take_rest_of_eden();
  // Such an object has blocks of its own, and no young collection copies it.
  bool is_large(size_t bytes) const;

  struct Occupancy {
    size_t used;
    size_t committed;
  };
  Occupancy occupancy();

  // The rest is for a stopped world.
  size_t used() const { return old_.used() + large_bytes_ + survivors_.size() + eden_used().size(); }
  size_t old_used() const { return old_.used(); }
  size_t old_footprint() const { return old_.footprint() - large_bytes_; }
  bool is_eden_mostly_used() const { return eden_used().size() + fresh_large_bytes_ > eden_.size() / 2; }
  // Whether the old space has spread so far that only a compaction leaves room.
  bool is_overgrown() const;
  bool has_sparse_blocks_to_spare() const;
  // What the last young collection copied and read, and so about what the next one will.
  size_t young_work_bytes() const { return young_work_bytes_; }
  // Dead ones too.
  void for_each_object(const ObjectVisitor& visit) const;

  // Leaves eden closed. Returns the share of the survivors that have survived again.
  double collect_young(size_t survivor_capacity);
  // Nothing is young for these three. The second returns whether the marking is complete and its garbage free, and the
  // third whether clearing soft references could free more.
  void begin_marking();
  bool try_to_end_marking(Deadline deadline);
  bool compact_old(bool clears_soft);
  // Null between markings.
  Marking* marking() { return marking_ ? &*marking_ : nullptr; }

  void open_eden();
  // After the sizes have changed.
  void release_unneeded_young_pages() const;
  void release_unneeded_old_pages(size_t most_bytes);
  // Eden is empty.
  void check() const;

 private:
  Region eden_used() const { return {eden_.begin, eden_top_}; }
  Region take_from_eden(size_t least, size_t most, uintptr_t limit);
  Region take_young(Thread& thread, size_t bytes);
  Region take_large(size_t bytes, uintptr_t limit);
  void settle_large_objects();
  void widen_if_needed() const;

  const Sizing& sizing_;
  const bool is_stressed_;
  const bool poisons_;
  Region eden_{};
  std::atomic<uintptr_t> eden_top_ = 0;
  Region survivors_{kLowSurvivorRegion.begin, kLowSurvivorRegion.begin};
  OldSpace old_;
  std::vector<Promoter> promoters_;
  std::optional<Marking> marking_;
  size_t young_work_bytes_ = 0;

  // Guards what follows while the world runs.
  Mutex large_lock_{Rank::kLargeObjects};
  // The blocks of the large objects that are young, their size, and that of the ones since the last collection.
  std::vector<Region> large_objects_;
  size_t large_bytes_ = 0;
  size_t fresh_large_bytes_ = 0;
  // What the last young collection freed of them, which the next ones will use again.
  size_t freed_large_bytes_ = 0;
  // Giving pages back leaves them mapped, so this never falls.
  uintptr_t mapped_end_ = 0;
};

}  // namespace demi
