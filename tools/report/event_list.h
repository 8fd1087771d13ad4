// The events of a run, for its report.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/base/events.h"
#include "runtime/base/locks.h"
#include "tools/report/schema.h"

namespace demi::report {

// Looking up an event's names and lines costs several times as much as deciding it did. So that is put off until the
// end, unless one of its classes may be unloaded before.
class EventList {
 public:
  void add(const Event& event);
  // Empties the list. What an event points at may be gone, so `is_kept` can only compare addresses.
  std::vector<Decision> take(const std::function<bool(const Event&)>& is_kept);

 private:
  struct Entry {
    Event event;
    // The event only views it.
    std::string choice;
    std::unique_ptr<Decision> named;
  };

  Mutex lock_{Rank::kReport};
  std::deque<Entry> entries_;
};

}  // namespace demi::report
