// The beans for memory. The heap shows as one pool with one collector, and the records of classes as another pool.
#pragma once

#include <string_view>

#include "runtime/heap/statistics.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/thread.h"

namespace demi {

inline constexpr std::string_view kCollectorName = "Generational";

struct PoolUsage {
  bool is_heap;
  size_t used;
  size_t committed;
};

PoolUsage present_usage(bool of_heap);
// A java.lang.management.MemoryUsage.
Object* new_usage(Thread& thread, PoolUsage usage);

// The one bean of the heap's collector, or that of the records' manager.
Handle manager_for(Thread& thread, bool of_heap);
// A GcInfo for the last collection that `heap` tells of.
Object* new_collection_info(Thread& thread, Handle builder, const HeapUsage& heap);

}  // namespace demi
