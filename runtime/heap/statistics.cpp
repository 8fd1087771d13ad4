#include "runtime/heap/statistics.h"

#include <algorithm>
#include <string>

#include "runtime/base/address_space.h"
#include "runtime/base/events.h"

namespace demi {

void Statistics::add(const Collection& collection) {
  ++collections_;
  collection_ns_ += collection.end_ns - collection.start_ns;
  peak_used_ = std::max(peak_used_.load(), collection.used_before);
  allocated_ += collection.used_before - last_.used_after;
  last_ = collection;
  if (!is_wanted(EventKind::kCollected)) return;
  auto kilobytes = [](size_t bytes) { return std::to_string(bytes / kKiB) + " KiB"; };
  emit({.kind = EventKind::kCollected,
        .choice = collection.is_full() ? "full" : "young",
        .reason = kilobytes(collection.used_before) + " -> " + kilobytes(collection.used_after) + ", next eden " +
                  kilobytes(collection.next_eden_bytes) +
                  (collection.kind == Collection::Kind::kFullClearingSoft ? ", soft references cleared" : ""),
        .duration_ns = collection.end_ns - collection.start_ns});
}

HeapUsage Statistics::usage(size_t used, size_t committed, size_t max) const {
  return {.used = used,
          .peak_used = std::max(peak_used_.load(), used),
          .committed = std::min(committed, max),
          .max = max,
          .collections = collections_,
          .collection_ns = collection_ns_,
          .allocated = allocated_ + used - last_.used_after,
          .last = last_};
}

}  // namespace demi
