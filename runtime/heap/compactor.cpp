// The full collection. Marking sets one bit for every word of every live object. An object's new address is then the
// count of the bits before it, so headers need no forwarding address, and one pass both updates and moves the objects.
#include <bit>
#include <cstring>
#include <span>

#include "runtime/base/memory_limits.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/immovables.h"

namespace demi {
namespace {

constexpr size_t kBitsPerBlock = 64;

// Memory for one collection.
class Scratch {
 public:
  explicit Scratch(size_t bytes) : bytes_(bytes + kPageSize), memory_(reserve_anywhere(bytes_, "the collector")) {}
  ~Scratch() { unreserve(memory_, bytes_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <typename T>
  T* as() const {
    return static_cast<T*>(memory_);
  }

 private:
  size_t bytes_;
  void* memory_;
};

class LiveMap {
 public:
  explicit LiveMap(Region space)
      : space_(space),
        block_count_(word_of(space.end) / kBitsPerBlock + 1),
        memory_(block_count_ * (sizeof(uint64_t) + sizeof(Ref))),
        bits_(memory_.as<uint64_t>()),
        destinations_(reinterpret_cast<Ref*>(bits_ + block_count_)) {}

  bool is_marked(uintptr_t address) const {
    size_t word = word_of(address);
    return (bits_[word / kBitsPerBlock] >> word % kBitsPerBlock & 1) != 0;
  }

  void mark(uintptr_t address, size_t bytes) {
    size_t first = word_of(address);
    size_t last = word_of(address + bytes) - 1;
    uint64_t mask = ~uint64_t{0} << first % kBitsPerBlock;
    for (size_t block = first / kBitsPerBlock; block < last / kBitsPerBlock; ++block) {
      bits_[block] |= std::exchange(mask, ~uint64_t{0});
    }
    bits_[last / kBitsPerBlock] |= mask & ~uint64_t{0} >> (kBitsPerBlock - 1 - last % kBitsPerBlock);
  }

  void plan_moves() {
    uintptr_t destination = space_.begin;
    for (size_t block = 0; block < block_count_; ++block) {
      destinations_[block] = object_at(destination);
      destination += std::popcount(bits_[block]) * size_t{kObjectAlignment};
    }
  }

  uintptr_t destination(uintptr_t address) const {
    size_t word = word_of(address);
    uint64_t before = bits_[word / kBitsPerBlock] & ((uint64_t{1} << word % kBitsPerBlock) - 1);
    return destinations_[word / kBitsPerBlock].address() + std::popcount(before) * size_t{kObjectAlignment};
  }

  // The first word from `address` on that is live, or that is dead; the end of the space if there is none.
  uintptr_t find(uintptr_t address, bool is_live) const {
    size_t word = word_of(address);
    uint64_t mask = ~uint64_t{0} << word % kBitsPerBlock;
    for (size_t block = word / kBitsPerBlock; block < block_count_; ++block, mask = ~uint64_t{0}) {
      uint64_t wanted = (is_live ? bits_[block] : ~bits_[block]) & mask;
      if (wanted != 0) return space_.begin + (block * kBitsPerBlock + std::countr_zero(wanted)) * kObjectAlignment;
    }
    return space_.end;
  }

 private:
  static size_t word_of(uintptr_t address) { return (address - old_begin) / kObjectAlignment; }

  Region space_;
  size_t block_count_;
  Scratch memory_;
  uint64_t* bits_;
  // Where the first live word of each block goes.
  Ref* destinations_;
};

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

class Marker final : public Tracer {
 public:
  // A slot is followed at most once, and takes as much room in the stack as in the heap.
  Marker(LiveMap& live, size_t heap_bytes, bool clears_soft)
      : Tracer(kMarking), live_(live), clears_soft_(clears_soft), memory_(heap_bytes) {}

  bool run() {
    Arena::unmark_all();
    reached_.push_back(&Arena::permanent());
    visit_strong_roots(*this);
    process_references(references_, *this);
    Clearer clearer(*this);
    visit_root_sources(clearer);
    return has_kept_soft_;
  }

  bool survives(Ref& slot) override {
    if (slot.address() >= old_begin) return live_.is_marked(slot.address());
    return slot == nullptr || !is_dying(record_of<void>(slot));
  }

  void visit(Ref& root) override {
    trace(root);
    if (std::exchange(is_in_arena_, true)) return;
    while (!reached_.empty()) {
      const Arena& arena = *reached_.back();
      reached_.pop_back();
      visit_arena(arena, *this);
    }
    is_in_arena_ = false;
  }

 private:
  void trace(Ref& root) {
    WorkStack<Ref> work(memory_.as<void>());
    auto push = [&](Ref& slot) {
      if (slot.address() < old_begin) {
        if (slot != nullptr) reach(record_of<void>(slot));
      } else if (!live_.is_marked(slot.address())) {
        __builtin_prefetch(slot.get());
        work.push(slot);
      }
    };
    push(root);
    while (!work.is_empty()) {
      Object* object = work.pop();
      if (live_.is_marked(address_of(object))) continue;
      const Class& klass = *object->klass;
      live_.mark(address_of(object), size_of(object, klass));
      if (klass.is_collectable) reach(&klass);
      for_each_reference(object, klass, push);
      if (klass.reference_kind != ReferenceKind::kNone && !is_set_aside(object)) push(referent_of(object));
    }
  }

  [[gnu::noinline]] void reach(const void* record) {
    Arena& arena = Arena::of(record);
    if (!std::exchange(arena.is_marked, true)) reached_.push_back(&arena);
  }

  // Whether a Reference's referent is left to process_references().
  [[gnu::noinline]] bool is_set_aside(Object* reference) {
    if (survives(referent_of(reference))) return false;
    ReferenceKind kind = reference->klass->reference_kind;
    if (is_strong(reference, kind, clears_soft_)) {
      has_kept_soft_ |= kind == ReferenceKind::kSoft;
      return false;
    }
    references_.push_back(reference);
    return true;
  }

  LiveMap& live_;
  bool clears_soft_;
  bool has_kept_soft_ = false;
  Scratch memory_;
  std::vector<Object*> references_;
  // Marked, but not yet visited.
  std::vector<const Arena*> reached_;
  bool is_in_arena_ = false;
};

class Mover final : public RootVisitor {
 public:
  Mover(OldSpace& old, const LiveMap& live)
      : RootVisitor(kAll), old_(old), live_(live), first_hole_(live.find(old_begin, false)) {}

  void run() {
    uintptr_t end = old_.objects().end;
    if (first_hole_ == end) return;
    visit_mirrors(*this);
    visit_strong_roots(*this);
    visit_weak_globals(*this);
    for_each_object({old_begin, first_hole_}, [&](Object* object) { update(object); });
    old_.rewind(first_hole_);
    for (Region run{0, first_hole_}; (run.begin = live_.find(run.end, true)) != end;) {
      run.end = live_.find(run.begin, false);
      slide(run);
    }
  }

  void visit(Ref& slot) override {
    if (slot.address() >= first_hole_) slot = object_at(live_.destination(slot.address()));
  }

 private:
  void update(Object* object) {
    const Class& klass = *object->klass;
    for_each_reference(object, klass, [&](Ref& slot) { visit(slot); });
    if (klass.reference_kind != ReferenceKind::kNone) visit(referent_of(object));
  }

  void slide(Region run) {
    uintptr_t destination = old_.objects().end;
    for_each_object(run, [&](Object* object) {
      update(object);
      old_.take(size_of(object));
    });
    std::memmove(at_address<void>(destination), at_address<void>(run.begin), run.size());
  }

  OldSpace& old_;
  const LiveMap& live_;
  // Nothing before it moves.
  uintptr_t first_hole_;
};

}  // namespace

bool compact(OldSpace& old, bool clears_soft) {
  Region before = old.objects();
  LiveMap live(before);
  bool has_kept_soft = Marker(live, before.size(), clears_soft).run();
  Arena::free_unmarked();
  live.plan_moves();
  Mover(old, live).run();
  // No object is young.
  Cards::clean(before, [](Region) {});
  return has_kept_soft;
}

}  // namespace demi
