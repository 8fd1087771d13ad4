#include "tools/report/event_list.h"

#include <algorithm>

#include "runtime/records/arena.h"
#include "tools/report/records.h"

namespace demi::report {
namespace {

bool may_go(const void* record) { return Arena::of(record).is_collectable(); }

bool names_what_may_go(const Event& event) {
  return may_go(event.method) || may_go(event.callee) || std::ranges::any_of(event.classes, may_go) ||
         std::ranges::any_of(event.callers, may_go, &Event::Caller::method);
}

}  // namespace

void EventList::add(const Event& event) {
  std::lock_guard guard(lock_);
  Entry** first = nullptr;
  if (counts_repeats_ && (event.kind == EventKind::kDeoptimized || event.kind == EventKind::kCacheChanged)) {
    first = &repeatable_[{event.compilation, event.method, event.bci, event.reason}];
    if (*first != nullptr) return static_cast<void>(++(*first)->times);
  }
  Entry& entry = entries_.emplace_back(Entry{event, std::string(event.choice), nullptr});
  if (first != nullptr) *first = &entry;
  entry.event.choice = entry.choice;
  if (names_what_may_go(event)) entry.named = std::make_unique<Decision>(decision_of(event));
}

std::vector<Decision> EventList::take(const std::function<bool(const Event&)>& is_kept) {
  {
    std::lock_guard guard(lock_);
    taken_.swap(entries_);
    repeatable_.clear();
  }
  std::vector<Decision> decisions;
  // It takes memory only where it is touched.
  decisions.reserve(taken_.size());
  for (Entry& entry : taken_) {
    if (!is_kept(entry.event)) continue;
    decisions.push_back(entry.named ? std::move(*entry.named) : decision_of(entry.event));
    decisions.back().times = entry.times;
  }
  return decisions;
}

}  // namespace demi::report
