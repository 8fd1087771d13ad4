// When to collect, and how deeply. Each public function stops the world itself, and leaves eden open.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/base/locks.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/sizing.h"
#include "runtime/heap/statistics.h"

namespace demi {

class CollectionPolicy {
 public:
  CollectionPolicy(Generations& generations, Sizing& sizing, Statistics& statistics, uint32_t stress_interval);

  // Like Generations::take(), but it collects if it must, and no more than it must. It fails if the heap is full.
  Region take(Thread& thread, size_t bytes);
  // See Heap.
  void collect_all(Thread& thread);
  bool collect_for_records(Thread& thread, size_t bytes);

 private:
  // At kMarking a young collection promotes everything, and then a marking begins or tries to end.
  enum class Depth : uint8_t { kYoung, kMarking, kFull, kFullClearingSoft };
  using Cause = Collection::Cause;

  Region try_to_take(Thread& thread, size_t bytes);
  Region take_after_collection(Thread& thread, size_t bytes);
  Region collect_and_take(Thread& thread, size_t bytes);
  void collect_under_stress(Thread& thread);
  bool is_small() const;
  bool is_marking_due() const;
  Depth due_depth();
  bool collect(Depth depth, Cause cause, int64_t stopping_ns = 0);
  void collect_young(bool promotes_all, int64_t stopping_ns);
  Collection::Kind mark_old();
  void resize_old(size_t grown_bytes);
  void mark_meanwhile();

  Generations& generations_;
  Sizing& sizing_;
  Statistics& statistics_;
  // Lets one thread collect while the others that ran out wait, and then find room.
  Mutex collection_lock_{Rank::kCollection};
  int64_t last_end_ns_;

  // Of the marking that is going on, or else of the last marking or compaction.
  struct {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    size_t old_bytes_at_start = 0;
    // How long its last pause was allowed to mark.
    int64_t allowed_ns = 0;
  } cycle_;
  std::atomic<bool> is_marking_ = false;
  // The helpers have run out of work. The sooner the next pause comes, the less it has to do.
  std::atomic<bool> can_end_marking_ = false;

  const uint32_t stress_interval_;
  std::atomic<uint64_t> stress_allocations_ = 0;
  size_t stress_credit_ = 0;
  uint32_t thorough_collections_ = 0;
};

}  // namespace demi
