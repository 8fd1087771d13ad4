// The heap's figures, as the beans and the log show them. No decision depends on them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace demi {

// One pause.
struct Collection {
  enum class Kind : uint8_t {
    kYoung,
    // Young collections after which the marking of the old space has begun, or has ended and its garbage is free.
    kYoungStartingMarking,
    kYoungEndingMarking,
    kFull,
    kFullClearingSoft,
  };
  enum class Cause : uint8_t { kAllocation, kLargeAllocation, kRequest, kRecords, kStress };

  bool is_full() const { return kind >= Kind::kFull; }
  bool frees_old() const { return kind >= Kind::kYoungEndingMarking; }
  // In HotSpot's words, which listeners and the readers of logs look for.
  std::string_view hotspot_kind() const;
  std::string_view hotspot_cause() const;

  Kind kind;
  Cause cause;
  // Since the process started.
  int64_t start_ns;
  int64_t end_ns;
  size_t used_before;
  size_t used_after;
  size_t committed_before;
  size_t committed_after;
  size_t next_eden_bytes;
  size_t record_bytes_before;
  size_t record_bytes_after;
};

struct HeapUsage {
  size_t used;
  size_t peak_used;
  size_t committed;
  size_t peak_committed;
  size_t max;
  uint64_t collections;
  int64_t collection_ns;
  Collection last;
  // Of those that free old objects too.
  Collection last_freeing_old;
};

class Statistics {
 public:
  // With the world stopped. It emits the event.
  void add(const Collection& collection);
  // The figures of a heap that is now of these sizes.
  HeapUsage usage(size_t used, size_t committed, size_t max) const;
  void reset_peak() { peak_used_ = peak_committed_ = 0; }

 private:
  // As of the last collection. Use only grows in between, so the present says the rest.
  std::atomic<size_t> peak_used_ = 0;
  std::atomic<size_t> peak_committed_ = 0;
  uint64_t collections_ = 0;
  int64_t collection_ns_ = 0;
  Collection last_{};
  Collection last_freeing_old_{};
};

}  // namespace demi
