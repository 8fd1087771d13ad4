#include "runtime/base/events.h"

#include <array>
#include <atomic>

#include "runtime/base/clock.h"
#include "runtime/base/locks.h"

namespace demi {
namespace {

struct EventInfo {
  std::string_view name;
  std::string_view topic;
};

#define DEMI_EVENT_INFO(kind, name, topic) EventInfo{name, topic},
constexpr std::array kEvents{DEMI_EVENTS(DEMI_EVENT_INFO)};
#undef DEMI_EVENT_INFO

struct Subscription {
  EventKind kind;
  EventSink sink;
};

Mutex sinks_lock{Rank::kEvents};
std::vector<Subscription> subscriptions;
std::array<std::atomic<bool>, kEvents.size()> wanted;

size_t index_of(EventKind kind) { return static_cast<size_t>(kind); }

}  // namespace

std::string_view event_name(EventKind kind) { return kEvents[index_of(kind)].name; }
std::string_view event_topic(EventKind kind) { return kEvents[index_of(kind)].topic; }

void subscribe(EventKind kind, EventSink sink) {
  std::lock_guard guard(sinks_lock);
  subscriptions.push_back({kind, sink});
  wanted[index_of(kind)] = true;
}

bool is_wanted(EventKind kind) { return wanted[index_of(kind)].load(std::memory_order_relaxed); }

void emit(Event event) {
  std::lock_guard guard(sinks_lock);
  event.time_ns = uptime_ns();
  for (const Subscription& subscription : subscriptions) {
    if (subscription.kind == event.kind) subscription.sink(event);
  }
}

}  // namespace demi
