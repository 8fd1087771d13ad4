// The parts of the heap, and how to walk the objects in them.
//
//   | mirrors | survivors | eden | survivors | old, with the large young objects among them ...
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "runtime/objects/object.h"

namespace demi {

inline constexpr size_t kCacheLine = 64;

inline constexpr size_t kLargestSurvivorSpace = kYoungRegion.size() / 6;
inline constexpr size_t kLargestEden = kYoungRegion.size() - 2 * kLargestSurvivorSpace;
inline constexpr Region kLowSurvivorRegion{kYoungRegion.begin, kYoungRegion.begin + kLargestSurvivorSpace};
inline constexpr Region kEdenRegion{kLowSurvivorRegion.end, kLowSurvivorRegion.end + kLargestEden};
inline constexpr Region kHighSurvivorRegion{kEdenRegion.end, kEdenRegion.end + kLargestSurvivorSpace};

inline void set_fate(Region blocks, Fate fate) {
  std::fill_n(&fate_of(object_at(blocks.begin)), blocks.size() / kBlockSize, fate);
}

inline size_t size_of(const Object* object, const Class& klass) {
  return klass.is_array() ? array_size(klass.element_type, static_cast<const Array*>(object)->length)
                          : klass.instance_size;
}
inline size_t size_of(const Object* object) { return size_of(object, *object->klass); }
inline Region place_of(const Object* object) { return {address_of(object), address_of(object) + size_of(object)}; }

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

// The same for those that lie in a part of the heap.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_reference_in(Region part, Object* object, const Class& klass, Visit visit) {
  if (klass.element_type != Type::kRef) {
    return for_each_reference(object, klass, [&](Ref& slot) {
      if (part.contains(address_of(&slot))) visit(slot);
    });
  }
  Ref* elements = as_array(object)->data<Ref>();
  Ref* first = std::max(elements, at_address<Ref>(part.begin));
  for (Ref* slot = std::min(elements + as_array(object)->length, at_address<Ref>(part.end)); slot > first;)
    visit(*--slot);
}

// Calls `visit(Object*)` for each object of a range that holds nothing else but zeros. It may overwrite the object.
template <typename Visit>
void for_each_object(Region region, Visit visit) {
  for (uintptr_t address = region.begin; address < region.end;) {
    Object* object = object_at(address);
    bool is_gap = object->klass == nullptr;
    address += is_gap ? kObjectAlignment : size_of(object);
    if (!is_gap) visit(object);
  }
}

// The cards that a worker takes at once.
inline constexpr size_t kCardsAtOnce = 32;

// Some of the objects that lie wholly or partly on a card of the old space.
struct Card {
  // A bit for each of their words. It is not zero.
  uint64_t words;
  Ref first_object;
  uint32_t number;

  Region region() const { return {number * kCardSize, (number + size_t{1}) * kCardSize}; }

  // Calls `visit(Object*, const Class&)`.
  template <typename Visit>
  [[gnu::always_inline]] void for_each_object(Visit visit) const {
    for (uintptr_t address = first_object.address();;) {
      Object* object = object_at(address);
      const Class& klass = *object->klass;
      address += size_of(object, klass);
      visit(object, klass);
      size_t passed = address - region().begin;
      uint64_t rest = passed < kCardSize ? words >> passed / kObjectAlignment : 0;
      if (rest == 0) return;
      // A branch, which the processor can run ahead of.
      if ((rest & 1) == 0) [[unlikely]]
        address += std::countr_zero(rest) * size_t{kObjectAlignment};
    }
  }
};

}  // namespace demi
