// The heap, as the rest of the VM sees it. Memory comes zeroed: a new object needs only its class, and an array its
// length. Behind it, Generations hands out memory, CollectionPolicy decides when to collect, and Statistics counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/heap/statistics.h"
#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

struct HeapOptions {
  // Zero follows the machine's memory, or the container's.
  size_t max_bytes = 0;
  size_t initial_bytes = 0;
  // Collect at every Nth allocation, and check the heap. Allocation buffers are then empty, so compiled code counts.
  uint32_t stress_interval = 0;
};

class Heap {
 public:
  // The most that max_bytes can be. initialize() lowers a larger one without a word.
  static size_t largest();
  // Reserves the cards, the mirrors and the heap. The records need no call; the code region is the compiler's to map.
  void initialize(const HeapOptions& options);

  // For what does not fit in the thread's buffer: see try_allocate().
  Object* allocate(Thread& thread, Class& klass, size_t bytes, int32_t array_length);
  // For an object that the program has already made, as far as it can tell, when the heap is full. It never collects.
  Object* allocate_from_reserve(Class& klass, size_t bytes, int32_t array_length);
  // After a failed allocation that will be tried again: makes the second try collect, instead of succeeding on the
  // little that was left for the handler of the error.
  void spend_eden(Thread& thread);

  // A collection of the whole heap, as System.gc() asks. It is skipped if a critical section does not end soon.
  void collect_all(Thread& thread);
  // Before a class is defined: unloads what is dead if the records have grown much, or leave no room for `bytes` more.
  // Returns whether there is room.
  bool collect_for_records(Thread& thread, size_t bytes);

  HeapUsage usage() const;
  void reset_peak();
  // These two meet dead objects too, but no mirror or token. The world is stopped.
  void for_each_object(const std::function<void(Object*)>& visit) const;
  // Of a class or its subclasses.
  std::vector<Object*> find_instances(const Class& klass) const;

 private:
  struct Parts;
  Parts* parts_ = nullptr;
};

// There is one, since its addresses are fixed.
inline constinit Heap java_heap;

// These may collect. They return null when the heap is full, and leave the throwing to the caller.
inline Object* try_allocate(Thread& thread, Class& klass, size_t bytes, int32_t array_length) {
  uintptr_t start = thread.allocation_top;
  if (start + bytes > thread.allocation_end) return java_heap.allocate(thread, klass, bytes, array_length);
  thread.allocation_top = start + bytes;
  Object* object = object_at(start);
  object->klass = &klass;
  if (klass.is_array()) as_array(object)->length = array_length;
  return object;
}
inline Object* try_allocate_instance(Thread& thread, Class& klass) {
  return try_allocate(thread, klass, klass.instance_size, 0);
}
inline Array* try_allocate_array(Thread& thread, Class& klass, int32_t length) {
  return as_array(try_allocate(thread, klass, array_size(klass.element_type, length), length));
}

// Of the current thread, or in a stopped world.
int64_t allocated_bytes(const Thread& thread);
void reset_allocated_bytes(Thread& thread);

}  // namespace demi
