#include "vm/natives/management/memory_beans.h"

#include <algorithm>
#include <array>

#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/heap/heap.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/natives/management/beans.h"
#include "vm/natives/management/memory_notices.h"
#include "vm/natives/management/verbosity.h"
#include "vm/objects/strings.h"
#include "vm/options.h"

namespace demi {
namespace {

constexpr int64_t kThresholdOff = 0;

Object* area_usage(Thread& thread, Object* /*bean*/, bool of_heap) {
  return new_usage(thread, check_usage_threshold(of_heap));
}

Object* pool_usage(Thread& thread, Object* pool) {
  return area_usage(thread, pool, jdk::memory_pool_impl.is_heap.get(pool));
}

Object* peak_usage(Thread& thread, Object* pool) {
  if (!jdk::memory_pool_impl.is_heap.get(pool)) return new_usage(thread, {false, Arena::usage().peak_bytes, 0});
  HeapUsage heap = java_heap.usage();
  return new_usage(thread, {true, heap.peak_used, heap.peak_committed});
}

// Programs take this for the size of their live data, of which a young collection says nothing.
Object* usage_after_collection(Thread& thread, Object* pool) {
  if (!jdk::memory_pool_impl.is_heap.get(pool)) return nullptr;
  Collection last = java_heap.usage().last_freeing_old;
  return new_usage(thread, {true, last.used_after, last.committed_after});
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
                   kThresholdOff, of_heap ? kThresholdOff : kUnknownFigure);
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
    builtin<area_usage>("getMemoryUsage0"),
    builtin<set_verbose>("setVerboseGC"),
};
const BuiltinTable kMemoryTable(jdk::memory_impl, kMemoryMethods);

constexpr BuiltinMethod kPoolMethods[] = {
    builtin<managers_of>("getMemoryManagers0"), builtin<pool_usage>("getUsage0"),
    builtin<peak_usage>("getPeakUsage0"),       builtin<usage_after_collection>("getCollectionUsage0"),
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

}  // namespace

PoolUsage present_usage(bool of_heap) {
  if (!of_heap) return {false, Arena::usage().bytes, 0};
  HeapUsage heap = java_heap.usage();
  return {true, heap.used, heap.committed};
}

// The constructor refuses figures that are out of order.
Object* new_usage(Thread& thread, PoolUsage usage) {
  auto used = static_cast<int64_t>(usage.used);
  if (!usage.is_heap) return construct(thread, jdk::memory_usage.init, kUnknownFigure, used, used, kUnknownFigure);
  auto max = static_cast<int64_t>(std::max(java_heap.usage().max, usage.used));
  auto initial = static_cast<int64_t>(vm_options.heap.initial_bytes);
  return construct(thread, jdk::memory_usage.init, initial != 0 ? initial : kUnknownFigure, used,
                   std::clamp(static_cast<int64_t>(usage.committed), used, max), max);
}

Handle manager_for(Thread& thread, bool of_heap) {
  static const std::array<Ref*, 2> kManagers{new_global(nullptr), new_global(nullptr)};
  bool is_extended = load_boot_class(jdk::garbage_collector_ext_impl.class_name()) != nullptr;
  KnownMethod& collector = is_extended ? jdk::garbage_collector_ext_impl.init : jdk::garbage_collector_impl.init;
  KnownMethod& constructor = of_heap ? collector : jdk::memory_manager_impl.init;
  return only_bean(thread, kManagers[of_heap ? 1 : 0], constructor, of_heap ? kCollectorName : "Metaspace Manager");
}

Object* new_collection_info(Thread& thread, Handle builder, const HeapUsage& heap) {
  auto usage_of_pools = [&](size_t used, size_t committed, size_t record_bytes) {
    auto keep = [&](PoolUsage usage) {
      return new_handle(thread, thread.has_exception() ? nullptr : new_usage(thread, usage));
    };
    std::array pools{keep({true, used, committed}), keep({false, record_bytes, 0})};
    return new_handle(thread, array_of(thread, jdk::memory_usage, pools));
  };
  const Collection& last = heap.last;
  return construct(thread, jdk::gc_info.init, builder, static_cast<int64_t>(heap.collections),
                   last.start_ns / kNanosPerMilli, last.end_ns / kNanosPerMilli,
                   usage_of_pools(last.used_before, last.committed_before, last.record_bytes_before),
                   usage_of_pools(last.used_after, last.committed_after, last.record_bytes_after),
                   new_handle(thread, array_of(thread, jdk::object, {})));
}

}  // namespace demi
