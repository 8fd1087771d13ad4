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
  constexpr size_t kLine = 64;
  uintptr_t rest = stale.begin;
  if (stale.size() >= tunables::streamed_bytes) {
    rest = align_up(stale.begin, kLine);
    std::memset(at_address<void>(stale.begin), 0, rest - stale.begin);
    for (; rest + kLine <= stale.end; rest += kLine) {
      for (__m128i& part : *at_address<__m128i[kLine / sizeof(__m128i)]>(rest))
        _mm_stream_si128(&part, _mm_setzero_si128());
    }
    // Such stores are not ordered with the one that publishes the object.
    _mm_sfence();
  }
  if (rest != stale.end) std::memset(at_address<void>(rest), 0, stale.end - rest);
  return stale.begin;
}

// To the collector, an object of this class is an array of longs: it is moved, and never looked into.
Class& unfinished_class() {
  static Class& klass = []() -> Class& {
    Class& made = *Arena::permanent().make<Class>();
    made.element_type = Type::kLong;
    made.supers[made.super_index] = low_address(&made);
    return made;
  }();
  return klass;
}

Array* make_unfinished(Region place) {
  Array* array = as_array(object_at(zero({place.begin, place.begin + kArrayDataOffset})));
  array->klass = &unfinished_class();
  array->length = static_cast<int32_t>((place.size() - kArrayDataOffset) / sizeof(int64_t));
  return array;
}

Array* zero_piece(Pieces& pieces, Array* array, size_t bytes) {
  std::span<char> piece = pieces.next(std::span(array->data<char>(), bytes));
  zero({address_of(piece.data()), address_of(piece.data()) + piece.size()});
  return array;
}

// It may collect, and returns where the memory has gone.
uintptr_t zero_in_pieces(Thread& thread, Region stale, size_t bytes) {
  Array* array = make_unfinished({stale.begin, stale.begin + bytes});
  array = in_pieces<zero_piece>(thread, array, stale.size() - kArrayDataOffset);
  array->length = 0;
  return address_of(array);
}

Object* make_object(uintptr_t start, Class& klass, size_t bytes, int32_t array_length) {
  if (start == 0) return nullptr;
  Object* object = object_at(start);
  object->klass = &klass;
  if (klass.is_array()) as_array(object)->length = array_length;
  if (start >= old_begin && (klass.element_type == Type::kRef || !klass.is_array())) Cards::admit_old(object, bytes);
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

size_t Heap::largest() {
#ifdef __SANITIZE_ADDRESS__
  constexpr uintptr_t kEnd = 2046 * kMiB;
#else
  constexpr uintptr_t kEnd = kHeapRegion.end;
#endif
  // A copy may write a little beyond its object.
  return kEnd - std::max(old_begin, kYoungRegion.end) - kHugePageSize;
}

void Heap::initialize(const HeapOptions& options) {
#ifdef __SANITIZE_ADDRESS__
  old_begin = kYoungRegion.end;
#else
  old_begin = std::max(kYoungRegion.end, kNarrowEnd - tunables::narrow_old_bytes / kBlockSize * kBlockSize);
#endif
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
  if (Region rest{thread.allocation_end, thread.details->buffer_end}; rest.size() != 0) make_unfinished(rest);
  uintptr_t start = stale.size() > kPieceBytes ? zero_in_pieces(thread, stale, bytes) : zero(stale);
  return make_object(start, klass, bytes, array_length);
}

Object* Heap::allocate_from_reserve(Class& klass, size_t bytes, int32_t array_length) {
  return make_object(zero(parts_->generations.take_old(bytes, parts_->sizing.max_bytes())), klass, bytes, array_length);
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

std::vector<Object*> Heap::find_instances(const Class& klass) const {
  std::vector<Object*> found;
  for (Region space : parts_->generations.used_regions()) {
    for (uintptr_t address = space.begin; address < space.end;) {
      Object* object = object_at(address);
      // The unused ends of allocation buffers are zero.
      bool is_gap = object->klass == nullptr;
      if (!is_gap && object->is_instance_of(klass)) found.push_back(object);
      address += is_gap ? kObjectAlignment : size_of(object);
    }
  }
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
