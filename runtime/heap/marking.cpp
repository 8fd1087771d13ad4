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
constexpr size_t kFetchedLines = 3;

// Returns whether the block must be put among the work.
bool mark_changed(Block& block, uint64_t cards) { return std::atomic_ref(block.changed_cards).fetch_or(cards) == 0; }

}  // namespace

class Marking::Marker final : public Tracer {
 public:
  Marker(Marking& marking, bool is_shared)
      : Tracer(kMarking), marking_(marking), old_(marking.old_), marks_(old_.marks()), is_shared_(is_shared) {}

  void visit(Ref& root) override { push_unless_marked(root, work_); }

  bool survives(Ref& slot) override {
    Object* object = slot;
    if (address_of(object) < kYoungRegion.begin) return object == nullptr || !is_dying(record_of<void>(object));
    return is_young(object) || marks_.has(address_of(object));
  }

  // It has joined the work.
  void work(Deadline deadline) {
    do drain(deadline);
    while (marking_.work_.take(work_));
  }

  void give_back() {
    for (Arena* arena : std::exchange(arenas_, {})) work_.push(address_of(arena) | kArena);
    marking_.work_.give(work_.take_oldest(work_.size()));
  }

  void hand_in_references() {
    std::lock_guard guard(marking_.lock_);
    marking_.references_.insert(marking_.references_.end(), references.begin(), references.end());
  }

  std::vector<Object*> references;

 private:
  struct Count {
    uintptr_t address;
    size_t bytes;
  };

  // The program may store meanwhile, so a slot is read once.
  static Object* read(Ref& slot) { return std::atomic_ref(slot).load(std::memory_order_acquire); }

  // Null and the immovable objects count as old.
  [[gnu::always_inline]] bool leads_to_old(Ref& slot, Object* object) {
    Fate fate = fate_of(object);
    if (fate == Fate::kOld) [[likely]]
      return true;
    if (fate == Fate::kOldAndSparse) note(slot);
    return fate == Fate::kOldAndSparse;
  }

  [[gnu::always_inline]] void push_unless_marked(Ref& slot, WorkStack& work) {
    Object* object = read(slot);
    if (address_of(object) < kYoungRegion.begin) {
      if (object != nullptr) reach(record_of<void>(object));
    } else if (leads_to_old(slot, object) && !marks_.has(address_of(object))) {
      work.push(address_of(object));
    }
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

  // Such an array is read block by block, as if it had changed.
  static bool is_split(const Class& klass, size_t bytes) {
    return bytes > kBlockSize && klass.element_type == Type::kRef;
  }

  // What an object takes beyond its first card.
  [[gnu::noinline]] void mark_tail(Object* object, Region tail) {
    marks_.add(tail, is_shared_);
    for (uintptr_t begin = tail.begin, end = 0; begin < tail.end; begin = end) {
      end = align_up(begin + 1, kBlockSize);
      count(begin, std::min(end, tail.end) - begin);
    }
    if (!is_split(*object->klass, tail.end - address_of(object))) return;
    Batch blocks;
    for (uintptr_t begin = address_of(object) / kBlockSize * kBlockSize; begin < tail.end; begin += kBlockSize) {
      if (mark_changed(old_.block(begin), ~uint64_t{0})) blocks.push_back(begin | kChangedBlock);
    }
    marking_.work_.give(std::move(blocks));
  }

  // Marks an object, and those after it on its card for as long as each is known to live. A young collection lays
  // objects out in the order in which this finds them, so most need no look at the map. Two markers may read the same
  // objects, but each word counts for only one of them. Returns where the run ends.
  [[gnu::always_inline]] uintptr_t mark_run(uintptr_t begin, WorkStack& work) {
    const uintptr_t limit = marks_.find_in_card(begin);
    if (limit == begin) return begin;
    uintptr_t end = begin;
    Object* object = nullptr;
    for (;; work.pop()) {
      object = object_at(end);
      __builtin_prefetch(address_in(object, kFetchedLines * kCacheLine));
      const Class& klass = *object->klass;
      size_t bytes = size_of(object, klass);
      end += bytes;
      if (klass.is_collectable) [[unlikely]]
        reach(&klass);
      if (is_split(klass, bytes)) [[unlikely]]
        break;
      for_each_reference(
          object, klass, [&](Ref & slot) __attribute__((always_inline)) {
            Object* target = read(slot);
            if (leads_to_old(slot, target)) work.push(address_of(target), target != nullptr);
          });
      if (klass.reference_kind != ReferenceKind::kNone && !is_set_aside(object)) [[unlikely]]
        push_unless_marked(referent_of(object), work);
      if (!work.has_on_top(end) || end >= limit) break;
    }
    Region head{begin, std::min(end, WordMap::end_of_card(begin))};
    uint64_t of_others = marks_.add_in_card(head, is_shared_);
    count(begin, head.size() - (of_others == 0 ? 0 : std::popcount(of_others) * size_t{kObjectAlignment}));
    // The tail goes with the card's last word.
    if (head.end != end && std::countl_one(of_others) == 0) mark_tail(object, {head.end, end});
    return end;
  }

  // Of the blocks on top of the stack.
  void read_changed_cards() {
    WorkStack work = std::move(work_);
    for (cards_.clear();
         cards_.size() < kCardsAtOnce && !work.is_empty() && (work.top() & kItemMask) == kChangedBlock;) {
      uintptr_t block = work.pop() - kChangedBlock;
      for (uint64_t rest = std::atomic_ref(old_.block(block).changed_cards).exchange(0); rest != 0; rest &= rest - 1) {
        uintptr_t begin = block + std::countr_zero(rest) * kCardSize;
        if (marks_.of_card(begin) != 0) cards_.push_back(old_.card(begin, marks_));
      }
    }
    for_each_slot(
        cards_, [&](Ref & slot) __attribute__((always_inline)) { push_unless_marked(slot, work); },
        [&](Object* reference) { return is_set_aside(reference); },
        [&](const Class& klass) {
          // A large array gets its class last.
          if (klass.is_collectable) reach(&klass);
        });
    work_ = std::move(work);
  }

  // Marks from the objects on top of the stack, for a few microseconds.
  void mark_some() {
    WorkStack work = std::move(work_);
    std::array<uintptr_t, kObjectsAhead> fetched{};
    for (size_t steps = 0, oldest = 0, newest = 0;;) {
      if (newest - oldest < kObjectsAhead && !work.is_empty() && steps < kStepsBetweenSharing &&
          (work.top() & kItemMask) == kObject) {
        uintptr_t address = work.pop();
        ++steps;
        if (address < kYoungRegion.begin) [[unlikely]] {
          reach(record_of<void>(object_at(address)));
          continue;
        }
        fetched[newest++ % kObjectsAhead] = address;
        for (size_t line = 0; line < kFetchedLines; ++line)
          __builtin_prefetch(at_address<void>(address + line * kCacheLine));
        __builtin_prefetch(&marks_.of_card(address));
      } else if (oldest != newest) {
        for (uintptr_t address = fetched[oldest++ % kObjectsAhead];; work.pop()) {
          address = mark_run(address, work);
          if (++steps >= kStepsBetweenSharing || !work.has_on_top(address)) break;
        }
      } else {
        break;
      }
    }
    work_ = std::move(work);
  }

  void drain(Deadline deadline) {
    for (;;) {
      for (Arena* arena : std::exchange(arenas_, {})) work_.push(address_of(arena) | kArena);
      if (deadline != kNever && monotonic_ns() > deadline) marking_.work_.halt();
      if (marking_.work_.is_halted()) give_back();
      if (work_.is_empty()) break;
      work_ = marking_.work_.share(std::move(work_));
      switch (work_.top() & kItemMask) {
        case kChangedBlock: read_changed_cards(); break;
        case kArena: visit_arena(*at_address<Arena>(work_.pop() - kArena), *this); break;
        default: mark_some();
      }
    }
    for (Count& each : counts_) add_to_block(std::exchange(each, {}));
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
  std::vector<Card> cards_;
};

// Marks all that a slot leads to before it returns.
class Marking::Finisher final : public Tracer {
 public:
  explicit Finisher(Marking& marking) : Tracer(kMarking), marker(marking, false), work_(marking.work_) {}

  void visit(Ref& slot) override {
    marker.visit(slot);
    work_.join();
    marker.work(kNever);
  }
  bool survives(Ref& slot) override { return marker.survives(slot); }

  Marker marker;

 private:
  SharedWork& work_;
};

Marking::Marking(OldSpace& old, bool clears_soft) : old_(old), clears_soft_(clears_soft) { Arena::unmark_all(); }

Marking::~Marking() { unsettle_roots(); }

void Marking::visit_more_threads(Deadline deadline) {
  if (has_visited_threads_) return;
  Marker marker(*this, false);
  has_visited_threads_ = settle_threads(marker, next_thread_, deadline);
  marker.give_back();
}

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

void Marking::note_changed_arenas() {
  Batch arenas;
  for (Arena* arena : Arena::marked_and_changed()) arenas.push_back(address_of(arena) | kArena);
  work_.give(std::move(arenas));
}

bool Marking::try_to_complete(int workers, Deadline deadline) {
  note_changed_arenas();
  work_.join();
  run_job(workers, [&](int worker) {
    Marker marker(*this, workers > 1);
    worker == 0 ? visit_roots(marker) : work_.join();
    marker.work(deadline);
    marker.hand_in_references();
  });
  work_.resume();
  if (!work_.is_empty()) return false;

  Finisher last(*this);
  last.marker.references = std::move(references_);
  process_references(last.marker.references, last);
  clear_dead_code(last);
  Arena::free_unmarked();
  return true;
}

void Marking::go_on(int helpers, const std::function<void()>& at_end) {
  auto help = [this, helpers, at_end](int /*worker*/) {
    Marker marker(*this, helpers > 1);
    work_.join();
    marker.work(kNever);
    // Before that, much is unmarked that lives.
    if (has_visited_threads_) {
      while (!work_.is_halted() && settle_some_roots(marker)) {
      }
      work_.join();
      marker.work(kNever);
    }
    marker.hand_in_references();
    forget_settled_references();
    if (has_visited_threads_ && !work_.is_halted()) at_end();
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
