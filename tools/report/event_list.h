// The events of a run, for its report.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "runtime/base/events.h"
#include "runtime/base/locks.h"
#include "tools/report/schema.h"

namespace demi::report {

// Looking up an event's names and lines costs several times as much as deciding it did. So that is put off until the
// end, unless one of its classes may be unloaded before.
class EventList {
 public:
  // One that `counts_repeats` has one entry for like deoptimizations, or changes to a cache, of one place.
  explicit EventList(bool counts_repeats) : counts_repeats_(counts_repeats) {}

  void add(const Event& event);
  // Once. What an event points at may be gone, so `is_kept` gets only its kind and place, to compare.
  std::vector<Decision> take(const std::function<bool(const Event&)>& is_kept);

 private:
  // An event that shares its texts and its callers with others. A large program has hundreds of thousands, and
  // touching fresh memory is much of their cost.
  struct Entry {
    Event outline() const { return {.kind = kind, .method = method, .bci = bci, .compilation = compilation}; }
    Event whole() const;

    EventKind kind;
    int bci;
    uint32_t compilation;
    const Method* method;
    const Method* callee;
    int64_t duration_ns;
    int64_t time_ns;
    const std::string_view* choice;
    const std::string_view* reason;
    std::span<const Class* const> classes;
    std::span<const Event::Caller> callers;
    std::unique_ptr<Decision> named;
    uint64_t times = 1;
  };

  // Compilation, method, bci and shared reason.
  using Repeat = std::tuple<uint32_t, const Method*, int, const std::string_view*>;
  struct RepeatHash {
    size_t operator()(const Repeat& repeat) const noexcept;
  };

  template <class T>
  std::span<const T> copy_of(std::span<const T> items);
  const std::string_view* shared(std::string_view text);
  std::span<const Event::Caller> shared(std::span<const Event::Caller> callers);

  const bool counts_repeats_;
  Mutex lock_{Rank::kReport};
  std::pmr::monotonic_buffer_resource copies_;
  std::unordered_set<std::string_view> texts_;
  std::span<const Event::Caller> last_callers_;
  std::deque<Entry> entries_;
  // They are left for the end of the process to free, which is much quicker.
  std::deque<Entry> taken_;
  std::unordered_map<Repeat, Entry*, RepeatHash> repeatable_;
};

}  // namespace demi::report
