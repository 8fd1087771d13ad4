// How large each part of the heap should be. It is arithmetic on what collections report, and touches no memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace demi {

class Sizing {
 public:
  // Bytes. The spaces of a smaller heap would not be whole pages.
  static constexpr size_t kSmallestHeap = 2 << 20;

  Sizing(size_t max_bytes, size_t initial_bytes);

  size_t max_bytes() const { return max_bytes_; }
  size_t eden_bytes() const { return eden_bytes_; }
  size_t survivor_bytes() const;
  // A full collection is due when the old space outgrows this.
  size_t old_limit() const { return old_limit_; }
  // And when the records that could be unloaded outgrow this.
  size_t record_limit() const { return record_limit_; }
  // With less than this free, the program would do little but collect, and is better told that it is out of memory.
  size_t least_free_bytes() const;
  // The part of that which eden never gets.
  size_t reserve_bytes() const;

  // After a collection that allocation caused. `running_ns` is the time since the one before, and `dead_share` is how
  // much of what it collected was garbage, from 0 to 1.
  void resize_eden(int64_t pause_ns, int64_t running_ns, double dead_share);
  // After a full collection.
  void resize_old(size_t live_bytes);
  // Before that, with the time since the full collection before. The pause counts only if a large object brought it on.
  void stretch_old(int64_t pause_ns, int64_t running_ns);
  void resize_records(size_t live_record_bytes, size_t live_heap_bytes);

 private:
  size_t largest_eden() const;

  size_t max_bytes_ = 0;
  size_t initial_bytes_ = 0;
  size_t eden_bytes_ = 0;
  size_t old_limit_ = 0;
  size_t record_limit_ = 0;
  // The time that a larger eden might have saved.
  int64_t regret_ns_ = 0;
  int cheap_collections_ = 0;
  // The factor on the old space's growth, and the time that a larger one might have saved.
  size_t old_stretch_ = 1;
  int64_t old_regret_ns_ = 0;
};

}  // namespace demi
