// The events of a run, for its report.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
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
  // Once. What an event points at may be gone, so `is_kept` can only compare addresses.
  std::vector<Decision> take(const std::function<bool(const Event&)>& is_kept);

 private:
  struct Entry {
    Event event;
    // The event only views it.
    std::string choice;
    std::unique_ptr<Decision> named;
    uint64_t times = 1;
  };

  const bool counts_repeats_;
  Mutex lock_{Rank::kReport};
  std::deque<Entry> entries_;
  // They are left for the end of the process to free, which is much quicker.
  std::deque<Entry> taken_;
  // By compilation, method, bci and reason.
  std::map<std::tuple<uint32_t, const Method*, int, std::string>, Entry*> repeatable_;
};

}  // namespace demi::report
