#include "runtime/heap/statistics.h"

#include <algorithm>
#include <string>

#include "runtime/base/address_space.h"
#include "runtime/base/concat.h"
#include "runtime/base/events.h"

namespace demi {
namespace {

struct Names {
  std::string_view own;
  std::string_view hotspot;
};

Names names_of(Collection::Kind kind) {
  using enum Collection::Kind;
  switch (kind) {
    case kYoung: return {"young", "Young (Normal)"};
    case kYoungStartingMarking: return {"mark-start", "Young (Concurrent Start)"};
    case kYoungEndingMarking: return {"mark-end", "Young (Mixed)"};
    case kFull:
    case kFullClearingSoft: break;
  }
  return {"full", "Full"};
}

Names names_of(Collection::Cause cause) {
  using enum Collection::Cause;
  switch (cause) {
    case kAllocation: return {"an allocation", "Allocation Failure"};
    case kLargeAllocation: return {"a large allocation", "Humongous Allocation"};
    case kRequest: return {"System.gc()", "System.gc()"};
    case kRecords: return {"the records of classes", "Metadata GC Threshold"};
    case kStress: break;
  }
  return {"--gc-stress", "Stress"};
}

std::string describe(const Collection& collection) {
  auto kilobytes = [](size_t bytes) { return std::to_string(bytes / kKiB) + " KiB"; };
  return concat({"for ", names_of(collection.cause).own, ", ", kilobytes(collection.used_before), " -> ",
                 kilobytes(collection.used_after), " of ", kilobytes(collection.committed_after), ", next eden ",
                 kilobytes(collection.next_eden_bytes),
                 collection.kind == Collection::Kind::kFullClearingSoft ? ", soft references cleared" : ""});
}

}  // namespace

std::string_view Collection::hotspot_kind() const { return names_of(kind).hotspot; }
std::string_view Collection::hotspot_cause() const { return names_of(cause).hotspot; }

void Statistics::add(const Collection& collection) {
  ++collections_;
  collection_ns_ += collection.end_ns - collection.start_ns;
  peak_used_ = std::max(peak_used_.load(), collection.used_before);
  peak_committed_ = std::max(peak_committed_.load(), collection.committed_before);
  last_ = collection;
  if (collection.frees_old()) last_freeing_old_ = collection;
  if (!is_wanted(EventKind::kCollected)) return;
  emit({.kind = EventKind::kCollected,
        .choice = names_of(collection.kind).own,
        .reason = describe(collection),
        .duration_ns = collection.end_ns - collection.start_ns});
}

HeapUsage Statistics::usage(size_t used, size_t committed, size_t max) const {
  committed = std::max(std::min(committed, max), used);
  return {.used = used,
          .peak_used = std::max(peak_used_.load(), used),
          .committed = committed,
          .peak_committed = std::max(peak_committed_.load(), committed),
          .max = max,
          .collections = collections_,
          .collection_ns = collection_ns_,
          .last = last_,
          .last_freeing_old = last_freeing_old_};
}

}  // namespace demi
