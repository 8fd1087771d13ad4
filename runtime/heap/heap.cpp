// Making objects of the memory that the heap's parts hand out.
#include "runtime/heap/heap.h"

#include <emmintrin.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/machine.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/generations.h"
#include "runtime/heap/policy.h"
#include "runtime/heap/sizing.h"
#include "runtime/records/arena.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/pieces.h"

namespace demi {
namespace {

uintptr_t zero(Region stale) {
  uintptr_t rest = stale.begin;
  if (stale.size() >= tunables::streamed_bytes) {
    rest = align_up(stale.begin, kCacheLine);
    std::memset(at_address<void>(stale.begin), 0, rest - stale.begin);
    for (; rest + kCacheLine <= stale.end; rest += kCacheLine) {
      for (__m128i& part : *at_address<__m128i[kCacheLine / sizeof(__m128i)]>(rest))
        _mm_stream_si128(&part, _mm_setzero_si128());
    }
    // Such stores are not ordered with the one that publishes the object.
    _mm_sfence();
  }
  if (rest != stale.end) std::memset(at_address<void>(rest), 0, stale.end - rest);
  return stale.begin;
}

// To the collector, an object of this class is an array of ints: it is moved, and never looked into.
Class& unfinished_class() {
  static Class& klass = []() -> Class& {
    Class& made = *Arena::permanent().make<Class>();
    made.element_type = Type::kInt;
    made.supers[made.super_index] = low_address(&made);
    return made;
  }();
  return klass;
}

Array* make_array(uintptr_t start, Class& klass, int32_t length) {
  Array* array = as_array(object_at(zero({start, start + kArrayDataOffset})));
  array->klass = &klass;
  array->length = length;
  return array;
}

Array* zero_piece(Pieces& pieces, Array* array, size_t bytes) {
  std::span<char> piece = pieces.next(std::span(array->data<char>(), bytes));
  zero({address_of(piece.data()), address_of(piece.data()) + piece.size()});
  return array;
}

// Only an array is so large. It may be promoted, moved and marked meanwhile, so its size never changes.
Array* make_in_pieces(Thread& thread, Region stale, Class& klass, int32_t length) {
  bool has_references = klass.element_type == Type::kRef;
  Array* array = make_array(stale.begin, has_references ? unfinished_class() : klass, length);
  array = in_pieces<zero_piece>(thread, array, stale.size() - kArrayDataOffset);
  std::atomic_ref(array->klass).store(&klass, std::memory_order_release);
  if (!is_young(array)) Cards::dirty(array, has_references ? size_of(array) : kHeaderSize);
  return array;
}

Object* make_object(Region stale, Class& klass, int32_t array_length) {
  if (stale.begin == 0) return nullptr;
  Object* object = object_at(zero(stale));
  object->klass = &klass;
  if (klass.is_array()) as_array(object)->length = array_length;
  return object;
}

}  // namespace

struct Heap::Parts {
  Parts(size_t max_bytes, size_t initial_bytes, uint32_t stress_interval)
      : sizing(max_bytes, initial_bytes),
        generations(sizing, stress_interval != 0),
        policy(generations, sizing, statistics, stress_interval) {}

  Sizing sizing;
  Generations generations;
  Statistics statistics;
  CollectionPolicy policy;
};

size_t Heap::largest() { return Generations::largest_heap(); }

void Heap::initialize(const HeapOptions& options) {
  size_t wanted =
      options.max_bytes != 0 ? options.max_bytes : std::max(default_heap_bytes(machine_options), options.initial_bytes);
  size_t initial = options.initial_bytes != 0 ? options.initial_bytes : default_initial_heap_bytes(machine_options);
  parts_ = new Parts(align_up(std::clamp(wanted, Sizing::kSmallestHeap, largest()), kPageSize), initial,
                     options.stress_interval);
}

Object* Heap::allocate(Thread& thread, Class& klass, size_t bytes, int32_t array_length) {
  HandleScope scope(thread);
  if (klass.is_collectable) scope.keep(klass.mirror);
  Region stale = parts_->policy.take(thread, bytes);
  if (stale.begin != 0) thread.details->taken_bytes += bytes;
  if (size_t rest = thread.details->buffer_end - thread.allocation_end; rest != 0)
    make_array(thread.allocation_end, unfinished_class(),
               static_cast<int32_t>((rest - kArrayDataOffset) / sizeof(int32_t)));
  return stale.size() > kPieceBytes ? make_in_pieces(thread, stale, klass, array_length)
                                    : make_object(stale, klass, array_length);
}

Object* Heap::allocate_from_reserve(Class& klass, size_t bytes, int32_t array_length) {
  return make_object(parts_->generations.take_from_reserve(bytes), klass, array_length);
}

void Heap::spend_eden(Thread& thread) {
  drop_buffer(thread);
  zero(parts_->generations.take_rest_of_eden());
}

void Heap::collect_all(Thread& thread) { parts_->policy.collect_all(thread); }

bool Heap::collect_for_records(Thread& thread, size_t bytes) {
  return parts_->policy.collect_for_records(thread, bytes);
}

HeapUsage Heap::usage() const {
  auto [used, committed] = parts_->generations.occupancy();
  return parts_->statistics.usage(used, committed, parts_->sizing.max_bytes());
}

void Heap::reset_peak() { parts_->statistics.reset_peak(); }

void Heap::for_each_object(const std::function<void(Object*)>& visit) const {
  parts_->generations.for_each_object([&](Object* object) {
    if (object->klass != &unfinished_class()) visit(object);
  });
}

std::vector<Object*> Heap::find_instances(const Class& klass) const {
  std::vector<Object*> found;
  parts_->generations.for_each_object([&](Object* object) {
    if (object->is_instance_of(klass)) found.push_back(object);
  });
  return found;
}

int64_t allocated_bytes(const Thread& thread) {
  return static_cast<int64_t>(thread.details->taken_bytes - left_in_buffer(thread));
}

void reset_allocated_bytes(Thread& thread) {
  drop_buffer(thread);
  thread.details->taken_bytes = 0;
}

}  // namespace demi
