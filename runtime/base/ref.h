// How a reference is stored, and the barrier on storing one. Outside this header a reference is an Object* or an opaque
// Ref; only jit/backend/emit_references.cpp says the same again, in machine code.
//
// A Ref is its object's address in 32 bits, and null is zero. The barrier dirties the card of a slot after it has been
// written, so that a young collection finds what old objects and mirrors refer to without reading them all.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "runtime/base/address_space.h"

namespace demi {

// For arithmetic on the places of objects and slots. These are whole addresses, whatever a Ref holds.
inline uintptr_t address_of(const void* place) { return reinterpret_cast<uintptr_t>(place); }
inline Object* object_at(uintptr_t address) { return reinterpret_cast<Object*>(address); }

// Whether a young collection may move the object.
inline bool is_young(const Object* object) { return kYoungRegion.contains(address_of(object)); }

inline constexpr int kCardShift = 9;
inline constexpr size_t kCardSize = size_t{1} << kCardShift;
inline constexpr uint8_t kDirtyCard = 1;

class Cards {
 public:
  // Has `write()` fill a part of an object, which may hold references among other things. It must not poll.
  template <typename Write>
  [[gnu::always_inline]] static void store_in_bulk(void* first, size_t bytes, Write write) {
    write();
    dirty(first, bytes);
  }
  // The stores that fill a new object may come without a barrier, which is right only if it is young or is told here.
  static void admit_old(Object* fresh, size_t bytes) { dirty(fresh, bytes); }

  // For the collector: calls `visit(Region)` for each dirty card that covers part of `region`, having cleaned the card.
  template <typename Visit>
  static void clean(Region region, Visit visit) {
    uint8_t* end = of(region.begin) + (align_up(region.end, kCardSize) >> kCardShift) - (region.begin >> kCardShift);
    for (uint8_t* card = of(region.begin); card < end; ++card) {
      card = static_cast<uint8_t*>(std::memchr(card, kDirtyCard, end - card));
      if (card == nullptr) return;
      *card = 0;
      uintptr_t begin = (address_of(card) - kCardRegion.begin) << kCardShift;
      visit(Region{begin, begin + kCardSize});
    }
  }

 private:
  friend class Ref;

  // Unsafe may store a reference anywhere. An address beyond the heap wraps round to some card, which does no harm.
  static uint8_t* of(uintptr_t address) {
    return at_address<uint8_t>(kCardRegion.begin + (static_cast<uint32_t>(address) >> kCardShift));
  }
  static void dirty(const void* first, size_t bytes) {
    if (bytes == 0) return;
    uint8_t* low = of(address_of(first));
    uint8_t* high = of(address_of(first) + bytes - 1);
    // Most runs have only these two ends, and so need no call of memset.
    *low = *high = kDirtyCard;
    if (high - low > 1) std::fill(low + 1, high, kDirtyCard);
  }
};

// A reference as it is stored: in a field, an array, a frame or a root. Its 32 bits may be copied, and compared with
// those of another, without knowing what they mean.
class Ref {
 public:
  Ref() = default;
  // Assigning has no barrier. It is for a slot outside the heap, for null, and for the collector.
  Ref(Object* object) : bits_(encode(object)) {}

  operator Object*() const { return decode(bits_); }
  Object* operator->() const { return *this; }
  Object* get() const { return *this; }
  uintptr_t address() const { return address_of(get()); }

  // Into a slot of an object. Whoever sees the value also sees what this thread wrote before.
  void store(Object* value) {
    std::atomic_ref(bits_).store(encode(value), std::memory_order_release);
    dirty_card();
  }
  // Likewise, atomically. Returns what the slot held.
  Object* compare_and_exchange(Object* expected, Object* value) {
    uint32_t found = encode(expected);
    std::atomic_ref(bits_).compare_exchange_strong(found, encode(value));
    dirty_card();
    return decode(found);
  }

  // The rest is the collector's. It calls this for a slot of an old object or a mirror whose card it has cleaned.
  void remember_if_young() {
    if (is_young(*this)) dirty_card();
  }
  bool is_remembered() const { return *Cards::of(address_of(this)) == kDirtyCard; }
  // For a slot of an object that has just been copied, when the slot's own object has been copied too.
  void relocate(Object* copy) {
    *this = copy;
    if (address_of(this) >= kYoungRegion.end && address_of(copy) < kYoungRegion.end) dirty_card();
  }

  // What replaces the class word of an object that has been copied. Class records are aligned, so one bit tells.
  static uint32_t forwarding_word(Object* copy) { return encode(copy) + kForwardedBit; }
  static bool is_forwarding(uint32_t word) { return (word & kForwardedBit) != 0; }
  static Object* forwarded_to(uint32_t word) { return decode(word - kForwardedBit); }

 private:
  static constexpr uint32_t kForwardedBit = 1;

  static uint32_t encode(Object* object) { return static_cast<uint32_t>(address_of(object)); }
  static Object* decode(uint32_t bits) { return object_at(bits); }
  void dirty_card() { *Cards::of(address_of(this)) = kDirtyCard; }

  uint32_t bits_;
};

// The smallest pointer to a slot in the heap.
using HeapSlot = Low<Ref>;

}  // namespace demi
