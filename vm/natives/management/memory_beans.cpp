// The beans for memory. The heap shows as one pool with one collector, and the records of classes as another pool.
// Neither has thresholds.
#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>

#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/heap/heap.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/safepoint.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/natives/management/beans.h"
#include "vm/natives/management/verbosity.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr std::string_view kCollectorName = "Generational";

Object* new_usage(Thread& thread, size_t used, size_t committed, int64_t max) {
  return construct(thread, jdk::memory_usage.init, kUnknownFigure, static_cast<int64_t>(used),
                   static_cast<int64_t>(std::max(used, committed)), max);
}

Object* new_heap_usage(Thread& thread, const HeapUsage& heap, size_t used) {
  return new_usage(thread, used, heap.committed, static_cast<int64_t>(heap.max));
}

Object* new_record_usage(Thread& thread, size_t used) { return new_usage(thread, used, 0, kUnknownFigure); }

template <size_t HeapUsage::*heap_figure, size_t RecordUsage::*record_figure>
Object* area_usage(Thread& thread, Object* /*bean*/, bool of_heap) {
  HeapUsage heap = java_heap.usage();
  return of_heap ? new_heap_usage(thread, heap, heap.*heap_figure)
                 : new_record_usage(thread, Arena::usage().*record_figure);
}

template <size_t HeapUsage::*heap_figure, size_t RecordUsage::*record_figure>
Object* pool_usage(Thread& thread, Object* pool) {
  return area_usage<heap_figure, record_figure>(thread, pool, jdk::memory_pool_impl.is_heap.get(pool));
}

Object* usage_after_collection(Thread& thread, Object* pool) {
  HeapUsage heap = java_heap.usage();
  return jdk::memory_pool_impl.is_heap.get(pool) ? new_heap_usage(thread, heap, heap.last.used_after) : nullptr;
}

void reset_peak(Object* pool) {
  jdk::memory_pool_impl.is_heap.get(pool) ? java_heap.reset_peak() : Arena::reset_peak();
}

// Of two threads that make a bean at once, the first wins.
template <typename... Arguments>
Handle only_bean(Thread& thread, Ref* bean, KnownMethod& constructor, std::string_view name, Arguments... arguments) {
  static Mutex lock{Rank::kBeans};
  if (*bean == nullptr && !thread.has_exception()) {
    Object* made = construct(thread, constructor, new_handle(thread, new_string(thread, name)), arguments...);
    std::lock_guard guard(lock);
    if (*bean == nullptr) *bean = made;
  }
  return Handle(bean);
}

Handle pool_for(Thread& thread, bool of_heap) {
  static const std::array<Ref*, 2> kPools{new_global(nullptr), new_global(nullptr)};
  return only_bean(thread, kPools[of_heap ? 1 : 0], jdk::memory_pool_impl.init, of_heap ? "Heap" : "Metaspace", of_heap,
                   kUnknownFigure, kUnknownFigure);
}

Handle manager_for(Thread& thread, bool of_heap) {
  static const std::array<Ref*, 2> kManagers{new_global(nullptr), new_global(nullptr)};
  bool is_extended = load_boot_class(jdk::garbage_collector_ext_impl.class_name()) != nullptr;
  KnownMethod& collector = is_extended ? jdk::garbage_collector_ext_impl.init : jdk::garbage_collector_impl.init;
  KnownMethod& constructor = of_heap ? collector : jdk::memory_manager_impl.init;
  return only_bean(thread, kManagers[of_heap ? 1 : 0], constructor, of_heap ? kCollectorName : "Metaspace Manager");
}

Array* all_pools(Thread& thread) {
  return array_of(thread, jdk::memory_pool_mx_bean, std::array{pool_for(thread, true), pool_for(thread, false)});
}
Array* all_managers(Thread& thread) {
  return array_of(thread, jdk::memory_manager_mx_bean,
                  std::array{manager_for(thread, true), manager_for(thread, false)});
}
Array* pools_of(Thread& thread, Object* manager) {
  return array_of(thread, jdk::memory_pool_mx_bean,
                  std::array{pool_for(thread, jdk::garbage_collector_impl.is_supertype_of(*manager->klass))});
}
Array* managers_of(Thread& thread, Object* pool) {
  return array_of(thread, jdk::memory_manager_mx_bean,
                  std::array{manager_for(thread, jdk::memory_pool_impl.is_heap.get(pool))});
}

void set_verbose(Object* /*bean*/, bool on) { verbosity.turn(EventKind::kCollected, on); }

constexpr BuiltinMethod kMemoryMethods[] = {
    builtin<all_pools>("getMemoryPools0"),
    builtin<all_managers>("getMemoryManagers0"),
    builtin<area_usage<&HeapUsage::used, &RecordUsage::bytes>>("getMemoryUsage0"),
    builtin<set_verbose>("setVerboseGC"),
};
const BuiltinTable kMemoryTable(jdk::memory_impl, kMemoryMethods);

constexpr BuiltinMethod kPoolMethods[] = {
    builtin<managers_of>("getMemoryManagers0"),
    builtin<pool_usage<&HeapUsage::used, &RecordUsage::bytes>>("getUsage0"),
    builtin<pool_usage<&HeapUsage::peak_used, &RecordUsage::peak_bytes>>("getPeakUsage0"),
    builtin<usage_after_collection>("getCollectionUsage0"),
    builtin<reset_peak>("resetPeakUsage0"),
};
const BuiltinTable kPoolTable(jdk::memory_pool_impl, kPoolMethods);

constexpr BuiltinMethod kManagerMethods[] = {builtin<pools_of>("getMemoryPools0")};
const BuiltinTable kManagerTable(jdk::memory_manager_impl, kManagerMethods);

int64_t collection_count() { return static_cast<int64_t>(java_heap.usage().collections); }
int64_t collection_millis() { return java_heap.usage().collection_ns / kNanosPerMilli; }

constexpr BuiltinMethod kCollectorMethods[] = {
    builtin<collection_count>("getCollectionCount"),
    builtin<collection_millis>("getCollectionTime"),
};
const BuiltinTable kCollectorTable(jdk::garbage_collector_impl, kCollectorMethods);

// A GcInfo for the last collection that `heap` tells of.
Object* new_collection_info(Thread& thread, Handle builder, const HeapUsage& heap) {
  auto usage_of_pools = [&](size_t used, size_t record_bytes) {
    std::array pools{new_handle(thread, new_heap_usage(thread, heap, used)),
                     new_handle(thread, new_record_usage(thread, record_bytes))};
    return new_handle(thread, array_of(thread, jdk::memory_usage, pools));
  };
  return construct(thread, jdk::gc_info.init, builder, static_cast<int64_t>(heap.collections),
                   heap.last.start_ns / kNanosPerMilli, heap.last.end_ns / kNanosPerMilli,
                   usage_of_pools(heap.last.used_before, heap.last.record_bytes_before),
                   usage_of_pools(heap.last.used_after, heap.last.record_bytes_after),
                   new_handle(thread, array_of(thread, jdk::object, {})));
}

Object* last_collection_info(Thread& thread, Handle builder) {
  HeapUsage heap = java_heap.usage();
  return heap.collections != 0 ? new_collection_info(thread, builder, heap) : nullptr;
}

constexpr BuiltinMethod kInfoMethods[] = {
    builtin<constant<0>>("getNumGcExtAttributes"),
    builtin<do_nothing>("fillGcAttributeInfo"),
    builtin<last_collection_info>("getLastGcInfo0"),
};
const BuiltinTable kInfoTable(jdk::gc_info_builder, kInfoMethods);

// The collections that the listeners have yet to hear of. A listener that never returns makes the oldest be dropped.
struct Backlog {
  static constexpr size_t kLongest = 4096;
  Mutex lock{Rank::kNotices};
  std::condition_variable_any has_grown;
  std::deque<HeapUsage> collections;
  bool is_wanted = false;
  bool has_thread = false;
};

Backlog& backlog() {
  static Backlog only;
  return only;
}

void note_collection(const Event& /*event*/) {
  std::lock_guard guard(backlog().lock);
  if (!backlog().is_wanted) return;
  if (backlog().collections.size() == Backlog::kLongest) backlog().collections.pop_front();
  backlog().collections.push_back(java_heap.usage());
  backlog().has_grown.notify_one();
}

HeapUsage await_collection(Thread& thread) {
  Blocked blocked(thread);
  std::unique_lock guard(backlog().lock);
  backlog().has_grown.wait(guard, [] { return !backlog().collections.empty(); });
  HeapUsage oldest = backlog().collections.front();
  backlog().collections.pop_front();
  return oldest;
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
  Handle action = keep_text(heap.last.is_full() ? "end of major GC" : "end of minor GC");
  Handle cause = keep_text(heap.last.cause == Collection::Cause::kRequest ? "System.gc()" : "Allocation Failure");
  if (thread.has_exception()) return;
  int64_t end_millis = (wall_clock_ns() - uptime_ns() + heap.last.end_ns) / kNanosPerMilli;
  call_java(thread, jdk::garbage_collector_ext_impl.create_gc_notification.get(), collector, end_millis, name, action,
            cause, info);
}

void run_notifier(Thread& thread) {
  for (;; take_exception(thread)) {
    HeapUsage heap = await_collection(thread);
    if (thread.java_thread != nullptr || make_java_thread(thread, "Notification Thread", system_thread_group(), true)) {
      tell_listeners(thread, heap);
    }
  }
}

// The bean's monitor is held.
void set_notifying(Thread& thread, Object* /*bean*/, Object* /*same_bean*/, bool on) {
  if (!backlog().has_thread) {
    Thread* notifier = new_thread(0);
    if (notifier == nullptr || !start_thread(*notifier, run_notifier)) {
      throw_out_of_memory(thread, "unable to create the thread for notifications");
      return;
    }
    backlog().has_thread = true;
    subscribe(EventKind::kCollected, note_collection);
  }
  std::lock_guard guard(backlog().lock);
  backlog().is_wanted = on;
}

constexpr BuiltinMethod kNotificationMethods[] = {builtin<set_notifying>("setNotificationEnabled")};
const BuiltinTable kNotificationTable(jdk::garbage_collector_ext_impl, kNotificationMethods);

}  // namespace
}  // namespace demi
