// The old space: blocks, and a map of the words that objects take. Whatever the map leaves out is a hole, so garbage is
// freed by putting a marking's map in its place, and no dead object is ever read.
#pragma once

#include <deque>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/base/ranges.h"
#include "runtime/heap/spaces.h"
#include "runtime/heap/word_map.h"

namespace demi {

struct Block {
  // These three belong to the marking that is going on. Each bit is a card: one that it must read again, or one that
  // refers to a sparse block.
  uint64_t changed_cards;
  uint64_t noted_cards;
  uint32_t marked_bytes;

  bool is_taken;
  // It may have memory behind it, and so may not be zero.
  bool is_touched;
  // Emptying it has been given up.
  bool is_pinned;

  static uint64_t card_bit(uintptr_t address) { return uint64_t{1} << address % kBlockSize / kCardSize; }
};
static_assert(kBlockSize / kCardSize == 64);

class OldSpace {
 public:
  explicit OldSpace(Region region);

  Region region() const { return region_; }
  // Every block that is taken lies in it.
  Region extent() const { return ranges_.touched(); }
  // Its objects, dead or alive, and the holes that promotion has passed over since garbage was last freed.
  size_t used() const { return used_; }
  // The blocks that are taken, and those that are touched.
  size_t footprint() const { return ranges_.used(); }
  size_t touched_bytes() const { return touched_bytes_; }

  Block& block(uintptr_t address) const { return blocks_[address]; }
  const WordMap& objects() const { return objects_; }
  const WordMap& marks() const { return marks_; }

  // Those of either map that lie on the card, which has some.
  Card card(uintptr_t begin, const WordMap& map) const {
    uint64_t words = map.of_card(begin);
    Ref first = (words & 1) != 0 ? first_objects_[begin].get()
                                 : object_at(begin + std::countr_zero(words) * size_t{kObjectAlignment});
    return {words, first, static_cast<uint32_t>(begin / kCardSize)};
  }
  // Cleans the cards, and lists those that were dirty and have old objects.
  std::vector<Card> take_dirty_cards() const;

  // Any thread may call these three. The first returns empty blocks, of which only the first `stale_bytes` may not be
  // zero, or none if they would reach beyond `limit`. The second returns a block with holes, or else an empty one.
  struct Taken {
    Region blocks;
    size_t stale_bytes;
  };
  Taken take_blocks(size_t bytes, uintptr_t limit = UINTPTR_MAX);
  Region take_block_to_fill();
  void give_back(Region blocks);

  // An object in blocks that the caller has taken is first noted, and later added to the map with its neighbours.
  void note_object(Region place) const {
    for (uintptr_t card = align_up(place.begin, kCardSize); card < place.end; card += kCardSize) {
      first_objects_[card] = object_at(place.begin);
    }
  }
  void count_as_used(size_t bytes) { used_ += bytes; }
  // All three, for a large object.
  void admit(Region place) {
    note_object(place);
    objects_.add(place);
    count_as_used(place.size());
  }

  // The rest is for a stopped world.
  bool has_sparse_blocks() const;
  // Before a marking, which notes the cards that refer to them.
  void choose_sparse_blocks();
  // Frees what the marking has not found, and makes the sparse blocks young again, for the next young collection to
  // empty. Returns whether there are any.
  bool keep_only_marked();
  // After that young collection.
  void free_emptied_blocks(bool poisons);
  void forget_marking();
  // After a compaction, which has noted the objects.
  void keep_only_up_to(uintptr_t top);
  // Gives back the memory of empty blocks, the highest first, until no more than `kept_bytes` are touched.
  void release_memory(size_t kept_bytes, size_t most_bytes);

 private:
  struct Holed {
    uintptr_t block;
    size_t live_bytes;
  };

  bool is_sparse(const Holed& holed) const;
  bool is_straddled(uintptr_t border) const;
  bool revive_sparse_blocks();
  template <typename Test, typename Visit>
  void for_each_run_of_blocks(Test test, Visit visit);

  const Region region_;
  SideTable<Block, kBlockSize> blocks_;
  // The object that holds the first word of each card, if one does.
  SideTable<Ref, kCardSize> first_objects_;
  WordMap objects_;
  WordMap marks_;
  std::atomic<size_t> used_ = 0;

  // Guards what follows.
  Mutex lock_{Rank::kCollectorWork};
  Ranges ranges_;
  size_t touched_bytes_ = 0;
  // No block from here on is touched.
  uintptr_t touched_end_;
  // By address.
  std::deque<Holed> to_fill_;
  std::vector<uintptr_t> sparse_blocks_;
};

}  // namespace demi
