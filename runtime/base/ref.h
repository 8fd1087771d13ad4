// How a reference is stored, and the barrier on storing one. Outside this header a reference is an Object* or an opaque
// Ref; only jit/backend/emit_references.cpp says the same again, in machine code.
//
// An object's address has 35 bits, of which the lowest three are zero. A Ref is the low 32, with the highest three in
// the place of those zeros. So null is zero, and below kNarrowEnd a Ref is simply the address: nothing has to be
// rewritten when the heap grows past that.
//
// The barrier dirties the card of a slot after it has been written, so that the collector finds what has changed in old
// objects and mirrors without reading them all.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

#include "runtime/base/address_space.h"

namespace demi {

// For arithmetic on the places of objects and slots. These are whole addresses, whatever a Ref holds.
inline uintptr_t address_of(const void* place) { return reinterpret_cast<uintptr_t>(place); }
inline Object* object_at(uintptr_t address) { return reinterpret_cast<Object*>(address); }

inline constexpr int kObjectAlignmentShift = 3;
inline constexpr uintptr_t kNarrowEnd = uintptr_t{1} << 32;
static_assert(kHeapRegion.end == kNarrowEnd << kObjectAlignmentShift);

inline constexpr int kBlockShift = 15;
inline constexpr size_t kBlockSize = size_t{1} << kBlockShift;

// What the next young collection does with the live objects that start in a block. An object's age is thus its address.
enum class Fate : uint8_t {
  // Nothing. So it is with null and the mirrors too.
  kOld,
  // Nothing yet, but they are to be moved after the marking that is going on.
  kOldAndSparse,
  // Only during a collection: it has dealt with them, and they stay young.
  kSurvivor,
  // To a survivor space, and to the old space.
  kCopy,
  kPromote,
  // The same two for a large object, which stays where it is.
  kKeepInPlace,
  kPromoteInPlace,
};
inline std::array<Fate, kHeapRegion.end / kBlockSize> block_fates;
inline Fate& fate_of(const Object* object) { return block_fates[address_of(object) / kBlockSize]; }

// Whether the next young collection may move or free the object.
inline bool is_young(const Object* object) { return fate_of(object) >= Fate::kSurvivor; }

inline constexpr int kCardShift = 9;
inline constexpr size_t kCardSize = size_t{1} << kCardShift;
inline constexpr uint8_t kDirtyCard = 1;
static_assert(kCardRegion.size() == kHeapRegion.end / kCardSize);

class Cards {
 public:
  // Has `write()` fill a part of an object, which may hold references among other things. It must not poll.
  template <typename Write>
  [[gnu::always_inline]] static void store_in_bulk(void* first, size_t bytes, Write write) {
    write();
    dirty(first, bytes);
  }
  // The stores that fill a new object may come without a barrier, which is right only if it is young or is told here.
  static void dirty(const void* first, size_t bytes) {
    if (bytes == 0) return;
    uint8_t* low = of(address_of(first));
    uint8_t* high = of(address_of(first) + bytes - 1);
    // Most runs have only these two ends, and so need no call of memset.
    *low = *high = kDirtyCard;
    if (high - low > 1) std::fill(low + 1, high, kDirtyCard);
  }

  // The rest is the collector's. This is the part of the table that covers a space.
  static Region of(Region space) { return {address_of(of(space.begin)), address_of(of(space.end - 1))}; }
  // Calls `visit(Region)` for each dirty card that covers part of `region`, having cleaned the card.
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
    return at_address<uint8_t>(kCardRegion.begin + (address % kHeapRegion.end >> kCardShift));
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
  // For a slot of any object, once what it refers to has been dealt with.
  void relocate(Object* copy) {
    *this = copy;
    if (is_young(copy) && address_of(this) >= kYoungRegion.end) dirty_card();
  }

 private:
  static uint32_t encode(Object* object) {
    return std::rotl(static_cast<uint32_t>(address_of(object) >> kObjectAlignmentShift), kObjectAlignmentShift);
  }
  static Object* decode(uint32_t bits) {
    return object_at(uintptr_t{std::rotr(bits, kObjectAlignmentShift)} << kObjectAlignmentShift);
  }
  void dirty_card() { *Cards::of(address_of(this)) = kDirtyCard; }

  uint32_t bits_;
};

}  // namespace demi
