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

Event EventList::Entry::whole() const {
  Event event = outline();
  event.choice = *choice;
  event.classes.assign(classes.begin(), classes.end());
  event.reason = *reason;
  event.duration_ns = duration_ns;
  event.time_ns = time_ns;
  event.callers.assign(callers.begin(), callers.end());
  event.callee = callee;
  return event;
}

size_t EventList::RepeatHash::operator()(const Repeat& repeat) const noexcept {
  auto [compilation, method, bci, reason] = repeat;
  size_t hash = compilation;
  for (size_t part : {std::hash<const void*>()(method), static_cast<size_t>(bci), std::hash<const void*>()(reason)})
    hash = hash * 31 + part;
  return hash;
}

template <class T>
std::span<const T> EventList::copy_of(std::span<const T> items) {
  if (items.empty()) return {};
  T* copy = std::pmr::polymorphic_allocator<T>(&copies_).allocate(items.size());
  std::uninitialized_copy(items.begin(), items.end(), copy);
  return {copy, items.size()};
}

const std::string_view* EventList::shared(std::string_view text) {
  auto known = texts_.find(text);
  if (known == texts_.end()) known = texts_.emplace(copy_of<char>(text).data(), text.size()).first;
  return &*known;
}

// The compiler goes in and out of inlined methods, so the callers are mostly the start of the longest recent ones.
std::span<const Event::Caller> EventList::shared(std::span<const Event::Caller> callers) {
  auto is_same = [](Event::Caller one, Event::Caller other) {
    return one.method == other.method && one.bci == other.bci;
  };
  if (std::ranges::mismatch(callers, last_callers_, is_same).in1 != callers.end()) last_callers_ = copy_of(callers);
  return last_callers_.first(callers.size());
}

void EventList::add(const Event& event) {
  std::lock_guard guard(lock_);
  const std::string_view* reason = shared(event.reason);
  Entry** first = nullptr;
  if (counts_repeats_ && (event.kind == EventKind::kDeoptimized || event.kind == EventKind::kCacheChanged)) {
    first = &repeatable_[{event.compilation, event.method, event.bci, reason}];
    if (*first != nullptr) return static_cast<void>(++(*first)->times);
  }
  Entry& entry = entries_.emplace_back(Entry{event.kind, event.bci, event.compilation, event.method, event.callee,
                                             event.duration_ns, event.time_ns, shared(event.choice), reason,
                                             copy_of<const Class*>(event.classes), shared(event.callers), nullptr});
  if (first != nullptr) *first = &entry;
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
    if (!is_kept(entry.outline())) continue;
    decisions.push_back(entry.named ? std::move(*entry.named) : decision_of(entry.whole()));
    decisions.back().times = entry.times;
  }
  return decisions;
}

}  // namespace demi::report
