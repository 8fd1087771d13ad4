// One bit for each word of the old space. A card has 64 words, so its bits are one number.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "runtime/objects/object.h"

namespace demi {

// A table with an entry for each `kUnit` bytes of a space. Only what is touched takes memory, and it starts as zeros.
template <typename T, size_t kUnit>
class SideTable {
 public:
  explicit SideTable(Region space) : bytes_(space.size() / kUnit * sizeof(T) + kPageSize) {
    begin_ = address_of(reserve_anywhere(bytes_, "the heap's tables"));
    origin_ = begin_ - space.begin / kUnit * sizeof(T);
    use_huge_pages_after_the_first({begin_, begin_ + bytes_});
  }
  T& operator[](uintptr_t address) const { return *at_address<T>(origin_ + address / kUnit * sizeof(T)); }
  void clear() const { release_pages({begin_, begin_ + align_up(bytes_, kPageSize)}); }

 private:
  size_t bytes_;
  uintptr_t begin_;
  uintptr_t origin_;
};

class WordMap {
 public:
  static constexpr size_t kWordsInCard = kCardSize / kObjectAlignment;
  static_assert(kWordsInCard == 64);

  explicit WordMap(Region space) : cards_(space) {}

  // The bits of the card that holds the address.
  uint64_t& of_card(uintptr_t address) const { return cards_[address]; }
  bool has(uintptr_t address) const { return (of_card(address) >> word_in_card(address) & 1) != 0; }
  // How many bytes are set in the card, before the address.
  size_t bytes_before(uintptr_t address) const {
    return std::popcount(of_card(address) & ~from(address)) * size_t{kObjectAlignment};
  }
  void clear() const { cards_.clear(); }

  // If the map is shared, others may add at once.
  void add(Region words, bool is_shared = false) const {
    uintptr_t last = words.end - kObjectAlignment;
    add_in_card({words.begin, std::min(words.end, end_of_card(words.begin))}, is_shared);
    if (words.end <= end_of_card(words.begin)) return;
    std::fill(&of_card(words.begin) + 1, &of_card(last), ~uint64_t{0});
    set(last, up_to(last), is_shared);
  }
  // The same for words of one card. Returns the bits of those that were set already.
  [[gnu::always_inline]] uint64_t add_in_card(Region words, bool is_shared) const {
    uint64_t bits = from(words.begin) & up_to(words.end - kObjectAlignment);
    return set(words.begin, bits, is_shared) & bits;
  }

  static uintptr_t end_of_card(uintptr_t address) { return (address | (kCardSize - 1)) + 1; }
  // The first word from this one on that is set, or the end of its card.
  uintptr_t find_in_card(uintptr_t address) const {
    uint64_t rest = of_card(address) >> word_in_card(address);
    return rest == 0 ? end_of_card(address) : address + std::countr_zero(rest) * size_t{kObjectAlignment};
  }
  // The first word of the region that is set, or that is not. Its end if there is none.
  uintptr_t find(Region region, bool is_set) const {
    uint64_t mask = from(region.begin);
    for (uintptr_t card = region.begin / kCardSize * kCardSize; card < region.end; card += kCardSize) {
      uint64_t wanted = (is_set ? of_card(card) : ~of_card(card)) & std::exchange(mask, ~uint64_t{0});
      if (wanted != 0) return std::min(card + std::countr_zero(wanted) * size_t{kObjectAlignment}, region.end);
    }
    return region.end;
  }
  // The first run of such words, which is empty if there is none.
  Region find_run(Region region, bool is_set) const {
    uintptr_t begin = find(region, is_set);
    return {begin, find({begin, region.end}, !is_set)};
  }
  template <typename Visit>
  void for_each_run(Region region, bool is_set, Visit visit) const {
    for (Region run; (run = find_run(region, is_set)).size() != 0; region.begin = run.end) visit(run);
  }

 private:
  static size_t word_in_card(uintptr_t address) { return address / kObjectAlignment % kWordsInCard; }
  static uint64_t from(uintptr_t address) { return ~uint64_t{0} << word_in_card(address); }
  static uint64_t up_to(uintptr_t address) { return ~uint64_t{0} >> (kWordsInCard - 1 - word_in_card(address)); }

  // Returns the card's bits before.
  uint64_t set(uintptr_t address, uint64_t bits, bool is_shared) const {
    uint64_t& card = of_card(address);
    return is_shared ? std::atomic_ref(card).fetch_or(bits) : std::exchange(card, card | bits);
  }

  SideTable<uint64_t, kCardSize> cards_;
};

}  // namespace demi
