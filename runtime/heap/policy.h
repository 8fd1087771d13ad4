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
  using Depth = Collection::Kind;
  using Cause = Collection::Cause;

  Region take_after_collection(Thread& thread, size_t bytes);
  Region collect_and_take(Thread& thread, size_t bytes);
  void collect_under_stress(Thread& thread);
  bool collect(Depth depth, Cause cause, size_t wanted_bytes = 0);
  bool collect_old(bool clears_soft, size_t wanted_bytes);

  Generations& generations_;
  Sizing& sizing_;
  Statistics& statistics_;
  // Lets one thread collect while the others that ran out wait, and then find room.
  Mutex collection_lock_{Rank::kCollection};
  int64_t last_end_ns_;
  int64_t last_full_ns_ = 0;
  const uint32_t stress_interval_;
  std::atomic<uint64_t> stress_allocations_ = 0;
  size_t stress_credit_ = 0;
};

}  // namespace demi
