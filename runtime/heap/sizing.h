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
  // The old space's garbage should be freed by the time that it outgrows this, which is never less than the second. A
  // marking must begin at the third to be done by then.
  size_t old_limit() const { return old_limit_; }
  size_t least_old_limit() const;
  size_t marking_limit() const { return marking_limit_; }
  // Beyond this, the program has outrun the marking.
  size_t urgent_limit() const { return urgent_limit_; }
  // The garbage is freed too when the records that could be unloaded outgrow this.
  size_t record_limit() const { return record_limit_; }
  // With less than this free, the program would do little but collect, and is better told that it is out of memory.
  size_t least_free_bytes() const;
  // The part of that which eden never gets.
  size_t reserve_bytes() const;

  struct YoungCollection {
    // Waiting for the threads to stop, collecting, and the time since the collection before.
    int64_t stopping_ns;
    int64_t work_ns;
    int64_t running_ns;
    // How much of what it collected was garbage, from 0 to 1.
    double dead_share;
    // How much of what had survived once has survived again.
    double lasting_share = 0;
  };
  // After one that found eden full.
  void resize_eden(const YoungCollection& collection);
  // After the old space's garbage has been freed. `grown_bytes` were promoted while it was being found.
  void resize_old(size_t live_bytes, size_t grown_bytes = 0);
  void resize_records(size_t live_record_bytes, size_t live_heap_bytes);

 private:
  size_t largest_eden() const;
  size_t old_limit_for(size_t live_bytes, double least_share) const;

  size_t max_bytes_ = 0;
  size_t initial_bytes_ = 0;
  size_t eden_bytes_ = 0;
  size_t old_limit_ = 0;
  size_t marking_limit_ = 0;
  size_t urgent_limit_ = 0;
  size_t record_limit_ = 0;
  // The time that a larger eden might have saved.
  int64_t regret_ns_ = 0;
  int cheap_collections_ = 0;
  bool do_survivors_last_ = false;
};

}  // namespace demi
