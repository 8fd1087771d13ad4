#include "runtime/heap/marking.h"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/heap/collector.h"
#include "runtime/heap/crew.h"
#include "runtime/heap/immovables.h"

namespace demi {
namespace {

// An item of work is an address, with its kind in the low bits.
enum Item : uintptr_t { kObject, kChangedBlock, kArena };
constexpr uintptr_t kItemMask = kObjectAlignment - 1;

constexpr size_t kBlocksInBatch = 16;
// An object's mark and its first bytes are fetched so many turns before they are read.
constexpr size_t kObjectsAhead = 16;
constexpr size_t kFetchedBytes = 28;

// Tells those that hold slots weakly which of them have died.
class Clearer final : public RootVisitor {
 public:
  explicit Clearer(Tracer& marks) : RootVisitor(kAll), marks_(marks) {}

  void visit(Ref& slot) override {
    if (!marks_.survives(slot)) slot = nullptr;
  }

 private:
  Tracer& marks_;
};

// Returns whether the block must be put among the work.
bool mark_changed(Block& block, uint64_t cards) { return std::atomic_ref(block.changed_cards).fetch_or(cards) == 0; }

}  // namespace

class Marking::Marker final : public Tracer {
 public:
  Marker(Marking& marking, bool is_shared)
      : Tracer(kMarking), marking_(marking), old_(marking.old_), marks_(old_.marks()), is_shared_(is_shared) {}

  void visit(Ref& root) override {
    push(root, work_);
    if (traces_at_once) drain(kNever);
  }

  bool survives(Ref& slot) override {
    Object* object = slot;
    if (address_of(object) < kYoungRegion.begin) return object == nullptr || !is_dying(record_of<void>(object));
    return is_young(object) || marks_.has(address_of(object));
  }

  // It has joined the work.
  void work(Deadline deadline) {
    do drain(deadline);
    while (marking_.work_.take(work_));
    std::lock_guard guard(marking_.lock_);
    marking_.references_.insert(marking_.references_.end(), references.begin(), references.end());
  }

  bool traces_at_once = false;
  std::vector<Object*> references;

 private:
  struct Count {
    uintptr_t address;
    size_t bytes;
  };

  // The program may store meanwhile, so the slot is read once.
  [[gnu::always_inline]] void push(Ref& slot, WorkStack& work, bool is_likely_new = false) {
    Object* object = std::atomic_ref(slot).load(std::memory_order_acquire);
    if (address_of(object) < kYoungRegion.begin) {
      if (object != nullptr) reach(record_of<void>(object));
      return;
    }
    if (Fate fate = fate_of(object); fate != Fate::kOld) [[unlikely]] {
      if (fate != Fate::kOldAndSparse) return;
      note(slot);
    }
    if (is_likely_new || !marks_.has(address_of(object))) work.push(address_of(object));
  }

  void note(Ref& slot) {
    uintptr_t place = address_of(&slot);
    if (old_.region().contains(place)) std::atomic_ref(old_.block(place).noted_cards) |= Block::card_bit(place);
  }

  [[gnu::noinline]] void reach(const void* record) {
    Arena& arena = Arena::of(record);
    std::atomic_ref is_marked(arena.is_marked);
    if (!is_marked && !is_marked.exchange(true)) arenas_.push_back(&arena);
  }

  // Whether a Reference's referent is left to process_references().
  [[gnu::noinline]] bool is_set_aside(Object* reference) {
    Ref referent = std::atomic_ref(referent_of(reference));
    if (survives(referent)) return false;
    ReferenceKind kind = reference->klass->reference_kind;
    if (is_strong(reference, kind, marking_.clears_soft_)) {
      if (kind == ReferenceKind::kSoft) marking_.has_kept_soft_ = true;
      return false;
    }
    if (fate_of(referent) == Fate::kOldAndSparse) note(referent_of(reference));
    references.push_back(reference);
    return true;
  }

  [[gnu::always_inline]] void count(uintptr_t address, size_t bytes) {
    Count& each = counts_[address / kBlockSize % counts_.size()];
    if ((each.address ^ address) >= kBlockSize) add_to_block(std::exchange(each, {address, 0}));
    each.bytes += bytes;
  }

  void add_to_block(Count count) {
    if (count.bytes == 0) return;
    uint32_t& marked = old_.block(count.address).marked_bytes;
    is_shared_ ? std::atomic_ref(marked) += count.bytes : marked += count.bytes;
  }

  // An array that is longer than a block is read block by block, as if it had changed. Returns whether it is that.
  [[gnu::noinline]] bool count_across_blocks(Region place, const Class& klass) {
    bool is_split = klass.element_type == Type::kRef && place.size() > kBlockSize;
    Batch blocks;
    for (uintptr_t begin = place.begin - place.begin % kBlockSize; begin < place.end; begin += kBlockSize) {
      count(begin, std::min(begin + kBlockSize, place.end) - std::max(begin, place.begin));
      if (is_split && mark_changed(old_.block(begin), ~uint64_t{0})) blocks.push_back(begin | kChangedBlock);
    }
    marking_.work_.give(std::move(blocks));
    return is_split;
  }

  [[gnu::always_inline]] void mark(Object* object, WorkStack& work) {
    if (marks_.has(address_of(object))) return;
    const Class& klass = *object->klass;
    Region place{address_of(object), address_of(object) + size_of(object, klass)};
    if (!marks_.add(place, is_shared_)) return;
    if (klass.is_collectable) reach(&klass);
    if ((place.begin ^ (place.end - 1)) < kBlockSize) [[likely]] {
      count(place.begin, place.size());
    } else if (count_across_blocks(place, klass)) {
      return;
    }
    for_each_reference(
        object, klass, [&](Ref & slot) __attribute__((always_inline)) { push(slot, work, true); });
    if (klass.reference_kind != ReferenceKind::kNone && !is_set_aside(object)) push(referent_of(object), work);
  }

  void read_changed_cards(uintptr_t block) {
    for (uint64_t cards = std::atomic_ref(old_.block(block).changed_cards).exchange(0); cards != 0;
         cards &= cards - 1) {
      uintptr_t begin = block + std::countr_zero(cards) * kCardSize;
      if (marks_.of_card(begin) == 0) continue;
      Region part{begin, begin + kCardSize};
      old_.card(begin, marks_).for_each_object([&](Object* object, const Class& klass) {
        // A large array gets its class last.
        if (klass.is_collectable) reach(&klass);
        for_each_reference_in(part, object, klass, [&](Ref& slot) { push(slot, work_); });
        if (has_referent_in(part, object, klass) && !is_set_aside(object)) push(referent_of(object), work_);
      });
    }
  }

  // Marks from the objects on top of the stack, for a few microseconds.
  void mark_some() {
    WorkStack work = std::move(work_);
    std::array<uintptr_t, kObjectsAhead> fetched{};
    for (size_t steps = 0, oldest = 0, newest = 0;;) {
      if (newest - oldest < kObjectsAhead && !work.is_empty() && steps < kStepsBetweenSharing &&
          (work.top() & kItemMask) == kObject) {
        uintptr_t address = fetched[newest++ % kObjectsAhead] = work.pop();
        __builtin_prefetch(at_address<void>(address));
        __builtin_prefetch(at_address<void>(address + kFetchedBytes));
        __builtin_prefetch(&marks_.of_card(address));
        ++steps;
      } else if (oldest != newest) {
        mark(object_at(fetched[oldest++ % kObjectsAhead]), work);
      } else {
        break;
      }
    }
    work_ = std::move(work);
  }

  void drain(Deadline deadline) {
    bool did_trace_at_once = std::exchange(traces_at_once, false);
    for (;;) {
      for (Arena* arena : std::exchange(arenas_, {})) work_.push(address_of(arena) | kArena);
      if (deadline != kNever && monotonic_ns() > deadline) marking_.work_.halt();
      if (marking_.work_.is_halted()) marking_.work_.give(work_.take_oldest(work_.size()));
      if (work_.is_empty()) break;
      work_ = marking_.work_.share(std::move(work_));
      switch (work_.top() & kItemMask) {
        case kChangedBlock: read_changed_cards(work_.pop() - kChangedBlock); break;
        case kArena: visit_arena(*at_address<Arena>(work_.pop() - kArena), *this); break;
        default: mark_some();
      }
    }
    for (Count& each : counts_) add_to_block(std::exchange(each, {}));
    // Nobody else will take the blocks of a long array.
    if (did_trace_at_once) {
      for (marking_.work_.join(); marking_.work_.take(work_);) drain(kNever);
    }
    traces_at_once = did_trace_at_once;
  }

  Marking& marking_;
  OldSpace& old_;
  const WordMap marks_;
  const bool is_shared_;
  WorkStack work_;
  // What has yet to be added to the marked bytes of a few recent blocks.
  std::array<Count, 32> counts_{};
  // Marked, but not yet among the work.
  std::vector<Arena*> arenas_;
};

Marking::Marking(OldSpace& old, bool clears_soft) : old_(old), clears_soft_(clears_soft) { Arena::unmark_all(); }

void Marking::note_changes(std::span<const Card> cards) {
  Batch blocks;
  for (const Card& card : cards) {
    uintptr_t begin = card.region().begin;
    if (old_.marks().of_card(begin) == 0 || !mark_changed(old_.block(begin), Block::card_bit(begin))) continue;
    blocks.push_back((begin - begin % kBlockSize) | kChangedBlock);
    if (blocks.size() == kBlocksInBatch) work_.give(std::exchange(blocks, {}), /*is_deferred=*/true);
  }
  work_.give(std::move(blocks), /*is_deferred=*/true);
}

bool Marking::try_to_complete(int workers, Deadline deadline) {
  Batch arenas;
  for (Arena* arena : Arena::marked_and_changed()) arenas.push_back(address_of(arena) | kArena);
  work_.give(std::move(arenas));
  work_.join();
  run_job(workers, [&](int worker) {
    Marker marker(*this, workers > 1);
    worker == 0 ? visit_strong_roots(marker) : work_.join();
    marker.work(deadline);
  });
  work_.resume();
  if (!work_.is_empty()) return false;

  Marker last(*this, false);
  last.traces_at_once = true;
  last.references = std::move(references_);
  process_references(last.references, last);
  Clearer clearer(last);
  visit_root_sources(clearer);
  Arena::free_unmarked();
  return true;
}

void Marking::go_on(int helpers, const std::function<void()>& at_end) {
  auto help = [this, helpers, at_end](int /*worker*/) {
    work_.join();
    Marker(*this, helpers > 1).work(kNever);
    forget_settled_references();
    if (!work_.is_halted()) at_end();
  };
  if (!begin_job(helpers, help)) at_end();
}

void Marking::halt() {
  work_.halt();
  end_job();
  work_.resume();
}

// This spares the last pause those whose referents have been marked since.
void Marking::forget_settled_references() {
  Marker marks(*this, false);
  std::lock_guard guard(lock_);
  for (size_t i = references_.size(); i-- > 0 && !work_.is_halted();) {
    if (!marks.survives(referent_of(references_[i]))) continue;
    references_[i] = references_.back();
    references_.pop_back();
  }
}

}  // namespace demi
