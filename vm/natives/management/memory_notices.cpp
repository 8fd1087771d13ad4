#include "vm/natives/management/memory_notices.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <optional>
#include <utility>

#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/locks.h"
#include "runtime/heap/heap.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/safepoint.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/upward.h"

namespace demi {
namespace {

struct Threshold {
  // The library's object that counts and announces the crossings. It is given before the first level.
  Ref* sensor = nullptr;
  // Zero turns the threshold off.
  size_t level = 0;
  bool is_exceeded = false;
  // What the sensor has yet to hear.
  bool has_news = false;
  int32_t crossings = 0;
  PoolUsage at_last_crossing{};
};

enum ThresholdIndex : uint8_t { kOfRecords, kOfHeap, kAfterCollection, kThresholds };

struct Notices {
  // A listener that never returns makes the oldest collections be dropped.
  static constexpr size_t kMostCollections = 4096;

  Threshold& usage_threshold(bool of_heap) { return thresholds[of_heap ? kOfHeap : kOfRecords]; }

  void check(Threshold& threshold, PoolUsage usage) {
    bool is_exceeded = threshold.level != 0 && usage.used >= threshold.level;
    if (is_exceeded == std::exchange(threshold.is_exceeded, is_exceeded) && !counts_each_time(threshold)) return;
    if (is_exceeded) {
      ++threshold.crossings;
      threshold.at_last_crossing = usage;
    }
    threshold.has_news = true;
    has_grown.notify_one();
  }

  // A usage threshold counts again only once the usage has been below it.
  bool counts_each_time(const Threshold& threshold) const {
    return &threshold == &thresholds[kAfterCollection] && threshold.is_exceeded;
  }

  Mutex lock{Rank::kNotices};
  std::condition_variable_any has_grown;
  std::array<Threshold, kThresholds> thresholds;
  std::deque<HeapUsage> collections;
  bool are_collections_wanted = false;
};

Notices& notices() {
  static Notices only;
  return only;
}

void note_collection(const Event& /*event*/) {
  Notices& all = notices();
  std::lock_guard guard(all.lock);
  HeapUsage heap = java_heap.usage();
  const Collection& last = heap.last;
  PoolUsage after{true, last.used_after, last.committed_after};
  all.check(all.thresholds[kOfHeap], {true, last.used_before, last.committed_before});
  all.check(all.thresholds[kOfHeap], after);
  all.check(all.thresholds[kOfRecords], {false, last.record_bytes_before, 0});
  all.check(all.thresholds[kOfRecords], {false, last.record_bytes_after, 0});
  if (last.frees_old()) all.check(all.thresholds[kAfterCollection], after);
  if (!all.are_collections_wanted) return;
  if (all.collections.size() == Notices::kMostCollections) all.collections.pop_front();
  all.collections.push_back(heap);
  all.has_grown.notify_one();
}

void note_class(const Event& /*event*/) { check_usage_threshold(false); }

struct News {
  std::array<Threshold, kThresholds> thresholds;
  std::optional<HeapUsage> collection;
};

News await_news(Thread& thread) {
  Notices& all = notices();
  Blocked blocked(thread);
  std::unique_lock guard(all.lock);
  all.has_grown.wait(
      guard, [&] { return !all.collections.empty() || std::ranges::any_of(all.thresholds, &Threshold::has_news); });
  News news{all.thresholds, std::nullopt};
  for (Threshold& threshold : all.thresholds) {
    threshold.has_news = false;
    threshold.crossings = 0;
  }
  if (!all.collections.empty()) {
    news.collection = all.collections.front();
    all.collections.pop_front();
  }
  return news;
}

void tell_sensor(Thread& thread, const Threshold& threshold) {
  HandleScope scope(thread);
  Handle sensor(threshold.sensor);
  if (threshold.crossings != 0) {
    Handle usage = scope.keep(new_usage(thread, threshold.at_last_crossing));
    if (!thread.has_exception()) call_java(thread, jdk::sensor.trigger.get(), sensor, threshold.crossings, usage);
    take_exception(thread);
  }
  if (!threshold.is_exceeded) call_java(thread, jdk::sensor.clear.get(), sensor);
  take_exception(thread);
}

// The texts are HotSpot's, which listeners look for.
void tell_listeners(Thread& thread, const HeapUsage& heap) {
  HandleScope scope(thread);
  auto keep_text = [&](std::string_view text) {
    return scope.keep(thread.has_exception() ? nullptr : new_string(thread, text));
  };
  Handle collector = manager_for(thread, true);
  Value builder = call_java(thread, jdk::garbage_collector_ext_impl.get_gc_info_builder.get(), collector);
  if (thread.has_exception()) return;
  Handle info = scope.keep(new_collection_info(thread, scope.keep(builder.as_ref), heap));
  Handle name = keep_text(kCollectorName);
  Handle action = keep_text(heap.last.frees_old() ? "end of major GC" : "end of minor GC");
  Handle cause = keep_text(heap.last.hotspot_cause());
  if (thread.has_exception()) return;
  int64_t end_millis = (wall_clock_ns() - uptime_ns() + heap.last.end_ns) / kNanosPerMilli;
  call_java(thread, jdk::garbage_collector_ext_impl.create_gc_notification.get(), collector, end_millis, name, action,
            cause, info);
}

void run_notifier(Thread& thread) {
  for (;; take_exception(thread)) {
    News news = await_news(thread);
    if (thread.java_thread == nullptr && !make_java_thread(thread, "Notification Thread", system_thread_group(), true))
      continue;
    for (const Threshold& threshold : news.thresholds) {
      if (threshold.has_news) tell_sensor(thread, threshold);
    }
    if (news.collection) tell_listeners(thread, *news.collection);
  }
}

// False if it throws.
bool start_notifier(Thread& thread) {
  static std::atomic<bool> has_started = false;
  if (has_started.exchange(true)) return true;
  Thread* notifier = new_thread(0);
  if (notifier == nullptr || !start_thread(*notifier, run_notifier)) {
    has_started = false;
    throw_out_of_memory(thread, "unable to create the thread for notifications");
    return false;
  }
  subscribe(EventKind::kCollected, note_collection);
  return true;
}

void set_notifying(Thread& thread, Object* /*bean*/, Object* /*same_bean*/, bool on) {
  if (!start_notifier(thread)) return;
  std::lock_guard guard(notices().lock);
  notices().are_collections_wanted = on;
}

constexpr BuiltinMethod kNotificationMethods[] = {builtin<set_notifying>("setNotificationEnabled")};
const BuiltinTable kNotificationTable(jdk::garbage_collector_ext_impl, kNotificationMethods);

// The library gives each sensor once.
void keep_sensor(Threshold& threshold, Object* sensor) {
  Ref* global = new_global(sensor);
  std::lock_guard guard(notices().lock);
  threshold.sensor = global;
}

void set_usage_sensor(Object* pool, Object* sensor) {
  bool of_heap = jdk::memory_pool_impl.is_heap.get(pool);
  keep_sensor(notices().usage_threshold(of_heap), sensor);
  if (!of_heap) subscribe(EventKind::kClassLoaded, note_class);
}

void set_collection_sensor(Object* /*pool*/, Object* sensor) {
  keep_sensor(notices().thresholds[kAfterCollection], sensor);
}

void set_usage_threshold(Thread& thread, Object* pool, int64_t /*old_level*/, int64_t level) {
  bool of_heap = jdk::memory_pool_impl.is_heap.get(pool);
  if (!start_notifier(thread)) return;
  std::lock_guard guard(notices().lock);
  notices().usage_threshold(of_heap).level = level;
  notices().check(notices().usage_threshold(of_heap), present_usage(of_heap));
}

void set_collection_threshold(Thread& thread, Object* /*pool*/, int64_t /*old_level*/, int64_t level) {
  if (!start_notifier(thread)) return;
  std::lock_guard guard(notices().lock);
  notices().thresholds[kAfterCollection].level = level;
}

constexpr BuiltinMethod kThresholdMethods[] = {
    builtin<set_usage_sensor>("setPoolUsageSensor"),
    builtin<set_collection_sensor>("setPoolCollectionSensor"),
    builtin<set_usage_threshold>("setUsageThreshold0"),
    builtin<set_collection_threshold>("setCollectionThreshold0"),
};
const BuiltinTable kThresholdTable(jdk::memory_pool_impl, kThresholdMethods);

}  // namespace

// The usage is read under the lock, or an older figure could undo the crossing of a newer one.
PoolUsage check_usage_threshold(bool of_heap) {
  std::lock_guard guard(notices().lock);
  PoolUsage usage = present_usage(of_heap);
  notices().check(notices().usage_threshold(of_heap), usage);
  return usage;
}

}  // namespace demi
