#include "runtime/heap/old_space.h"

#include <algorithm>
#include <bit>

#include "runtime/base/tunables.h"
#include "runtime/heap/collector.h"

namespace demi {
namespace {

Region block_at(uintptr_t begin) { return {begin, begin + kBlockSize}; }

}  // namespace

OldSpace::OldSpace(Region region)
    : region_(region),
      blocks_(region),
      first_objects_(region),
      objects_(region),
      marks_(region),
      ranges_(region),
      touched_end_(region.begin) {}

std::vector<Card> OldSpace::take_dirty_cards() const {
  std::vector<Card> cards;
  Cards::clean(extent(), [&](Region dirty) {
    if (objects_.of_card(dirty.begin) != 0 && !is_young(object_at(dirty.begin)))
      cards.push_back(card(dirty.begin, objects_));
  });
  return cards;
}

OldSpace::Taken OldSpace::take_blocks(size_t bytes, uintptr_t limit) {
  bytes = align_up(bytes, kBlockSize);
  std::lock_guard guard(lock_);
  uintptr_t begin = ranges_.take(bytes, limit);
  if (begin == 0) {
    // Promotion sets no limit, because it has been left room.
    DEMI_CHECK(limit != UINTPTR_MAX);
    return {};
  }
  Taken taken{{begin, begin + bytes}, 0};
  for (uintptr_t each = begin; each < taken.blocks.end; each += kBlockSize) {
    if (block(each).is_touched) {
      taken.stale_bytes = each + kBlockSize - begin;
    } else {
      touched_bytes_ += kBlockSize;
    }
    block(each).is_taken = block(each).is_touched = true;
  }
  touched_end_ = std::max(touched_end_, taken.blocks.end);
  return taken;
}

Region OldSpace::take_block_to_fill() {
  if (std::lock_guard guard(lock_); !to_fill_.empty()) {
    uintptr_t begin = to_fill_.front().block;
    to_fill_.pop_front();
    block(begin).is_pinned = false;
    return block_at(begin);
  }
  return take_blocks(kBlockSize).blocks;
}

void OldSpace::give_back(Region blocks) {
  std::lock_guard guard(lock_);
  for (uintptr_t each = blocks.begin; each < blocks.end; each += kBlockSize)
    block(each).is_taken = block(each).is_pinned = false;
  ranges_.give_back(blocks);
}

bool OldSpace::is_sparse(const Holed& holed) const {
  return static_cast<double>(holed.live_bytes) <= tunables::sparse_share * kBlockSize && !block(holed.block).is_pinned;
}

bool OldSpace::has_sparse_blocks() const {
  return std::ranges::any_of(to_fill_, [&](const Holed& holed) { return is_sparse(holed); });
}

// Promotion fills the lowest blocks first, so the highest are the ones to spare.
void OldSpace::choose_sparse_blocks() {
  size_t live_bytes = 0;
  for (auto holed = to_fill_.rbegin(); holed != to_fill_.rend(); ++holed) {
    if (!is_sparse(*holed)) continue;
    if ((live_bytes += holed->live_bytes) > tunables::evacuated_bytes) break;
    set_fate(block_at(holed->block), Fate::kOldAndSparse);
    sparse_blocks_.push_back(holed->block);
  }
  std::erase_if(to_fill_, [](const Holed& holed) { return fate_of(object_at(holed.block)) != Fate::kOld; });
}

bool OldSpace::is_straddled(uintptr_t border) const {
  return marks_.has(border) && first_objects_[border].address() != border;
}

// An object that much of the heap refers to would make the collection that moves it long.
bool OldSpace::revive_sparse_blocks() {
  if (sparse_blocks_.empty()) return false;
  size_t noted = 0;
  for (uintptr_t each = region_.begin; each < extent().end; each += kBlockSize)
    noted += std::popcount(block(each).noted_cards);
  std::erase_if(sparse_blocks_, [&](uintptr_t begin) {
    block(begin).is_pinned =
        noted > tunables::most_noted_cards || is_straddled(begin) || is_straddled(begin + kBlockSize);
    bool stays = block(begin).is_pinned || block(begin).marked_bytes == 0;
    set_fate(block_at(begin), stays ? Fate::kOld : Fate::kPromote);
    return stays;
  });
  return !sparse_blocks_.empty();
}

// Calls `visit(Region)` for each run of blocks that pass `test(uintptr_t)`.
template <typename Test, typename Visit>
void OldSpace::for_each_run_of_blocks(Test test, Visit visit) {
  uintptr_t end = extent().end;
  for (uintptr_t begin = region_.begin, each = begin; each <= end; each += kBlockSize) {
    if (each != end && test(each)) continue;
    if (begin != each) visit(Region{begin, each});
    begin = each + kBlockSize;
  }
}

bool OldSpace::keep_only_marked() {
  bool has_revived = revive_sparse_blocks();
  size_t live_bytes = 0;
  to_fill_.clear();
  auto is_freed = [&](uintptr_t begin) {
    size_t bytes = std::exchange(block(begin).marked_bytes, 0);
    live_bytes += bytes;
    for (uint64_t cards = std::exchange(block(begin).noted_cards, 0); has_revived && cards != 0; cards &= cards - 1)
      Cards::dirty(at_address<void>(begin + std::countr_zero(cards) * kCardSize), 1);
    bool is_worth_filling = static_cast<double>(kBlockSize - bytes) >= tunables::least_hole_share * kBlockSize;
    if (bytes != 0 && is_worth_filling && !is_young(object_at(begin))) to_fill_.push_back({begin, bytes});
    return bytes == 0 && block(begin).is_taken;
  };
  for_each_run_of_blocks(is_freed, [&](Region blocks) { give_back(blocks); });
  used_ = live_bytes;
  std::swap(objects_, marks_);
  marks_.clear();
  return has_revived;
}

void OldSpace::free_emptied_blocks(bool poisons) {
  // Those that are only chosen are still old.
  if (sparse_blocks_.empty() || !is_young(object_at(sparse_blocks_.front()))) return;
  for (uintptr_t begin : std::exchange(sparse_blocks_, {})) {
    for (uintptr_t card = begin; card < begin + kBlockSize; card += kCardSize)
      used_ -= std::popcount(std::exchange(objects_.of_card(card), 0)) * size_t{kObjectAlignment};
    if (poisons) poison(block_at(begin));
    set_fate(block_at(begin), Fate::kOld);
    give_back(block_at(begin));
  }
}

void OldSpace::forget_marking() {
  for (uintptr_t begin : std::exchange(sparse_blocks_, {})) set_fate(block_at(begin), Fate::kOld);
  for (uintptr_t each = region_.begin; each < extent().end; each += kBlockSize)
    block(each).changed_cards = block(each).noted_cards = block(each).marked_bytes = 0;
  marks_.clear();
}

void OldSpace::keep_only_up_to(uintptr_t top) {
  forget_marking();
  for (uintptr_t each = region_.begin; each < extent().end; each += kBlockSize)
    block(each).is_taken = block(each).is_pinned = false;
  ranges_ = Ranges(region_);
  to_fill_.clear();
  objects_.clear();
  used_ = top - region_.begin;
  if (used_ == 0) return;
  take_blocks(used_);
  objects_.add({region_.begin, top});
  if (top % kBlockSize != 0) to_fill_.push_back({top - top % kBlockSize, kBlockSize});
}

void OldSpace::release_memory(size_t kept_bytes, size_t most_bytes) {
  kept_bytes = std::max({kept_bytes, footprint(), touched_bytes_ - std::min(touched_bytes_, most_bytes)});
  for (uintptr_t end = touched_end_; touched_bytes_ >= kept_bytes + kBlockSize;) {
    uintptr_t begin = end;
    for (; begin != region_.begin && touched_bytes_ >= kept_bytes + kBlockSize; begin -= kBlockSize) {
      Block& below = block(begin - kBlockSize);
      if (below.is_taken || !std::exchange(below.is_touched, false)) break;
      touched_bytes_ -= kBlockSize;
    }
    release_pages({begin, end});
    end = begin - kBlockSize;
  }
}

}  // namespace demi
