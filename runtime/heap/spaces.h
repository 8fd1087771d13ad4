// The parts of the heap, and how to walk the objects in them.
//
//   | mirrors | survivors | eden | survivors | old ...
//
// Eden lies between the survivor spaces, so that what a young collection empties is always one range of addresses.
#pragma once

#include <cstdint>

#include "runtime/objects/object.h"

namespace demi {

inline constexpr size_t kLargestSurvivorSpace = kYoungRegion.size() / 6;
inline constexpr size_t kLargestEden = kYoungRegion.size() - 2 * kLargestSurvivorSpace;
inline constexpr Region kLowSurvivorRegion{kYoungRegion.begin, kYoungRegion.begin + kLargestSurvivorSpace};
inline constexpr Region kEdenRegion{kLowSurvivorRegion.end, kLowSurvivorRegion.end + kLargestEden};
inline constexpr Region kHighSurvivorRegion{kEdenRegion.end, kEdenRegion.end + kLargestSurvivorSpace};
// Set before there is any object.
inline uintptr_t old_begin = 0;

inline size_t size_of(const Object* object, const Class& klass) {
  return klass.is_array() ? array_size(klass.element_type, static_cast<const Array*>(object)->length)
                          : klass.instance_size;
}
inline size_t size_of(const Object* object) { return size_of(object, *object->klass); }

// Calls `visit(Ref&)` for each element or field, the last first. A Reference's referent is left out.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_reference(Object* object, const Class& klass, Visit visit) {
  if (klass.element_type == Type::kRef) {
    Ref* first = as_array(object)->data<Ref>();
    for (Ref* slot = first + as_array(object)->length; slot != first;) visit(*--slot);
    return;
  }
  const uint32_t* first = klass.reference_offsets.data();
  for (const uint32_t* offset = first + klass.reference_offsets.size(); offset != first;)
    visit(object->at<Ref>(*--offset));
}

// Calls `visit(Object*)` for each object of a range that is packed with them. It may overwrite the object.
template <typename Visit>
void for_each_object(Region region, Visit visit) {
  for (uintptr_t address = region.begin; address < region.end;) {
    Object* object = object_at(address);
    address += size_of(object);
    visit(object);
  }
}

// A packed space whose objects can be found from any of its cards.
class OldSpace {
 public:
  void initialize(size_t capacity) {
    first_objects_ = static_cast<Ref*>(reserve_anywhere((capacity / kCardSize + 1) * sizeof(Ref), "the heap"));
  }

  Region objects() const { return {old_begin, top_}; }
  size_t used() const { return top_ - old_begin; }

  // The caller knows that there is room.
  uintptr_t take(size_t bytes) {
    uintptr_t start = top_;
    top_ += bytes;
    for (uintptr_t card = align_up(start, kCardSize); card < top_; card += kCardSize) {
      first_objects_[(card - old_begin) / kCardSize] = object_at(start);
    }
    return start;
  }

  // Forgets the objects from this one on, so that compaction can take their places anew.
  void rewind(uintptr_t top) { top_ = top; }

  // The object that holds the first byte of a card.
  uintptr_t first_object(Region card) const { return first_objects_[(card.begin - old_begin) / kCardSize].address(); }

 private:
  uintptr_t top_ = old_begin;
  Ref* first_objects_ = nullptr;
};

// A stack with room for the worst case, of which only what is used takes memory. So no collection can fail.
template <typename T>
class WorkStack {
 public:
  explicit WorkStack(void* memory) : bottom_(static_cast<T*>(memory)), top_(bottom_) {}
  bool is_empty() const { return top_ == bottom_; }
  void push(T item) { *top_++ = item; }
  T pop() { return *--top_; }

 private:
  T* bottom_;
  T* top_;
};

}  // namespace demi
