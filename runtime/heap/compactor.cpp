// Sliding the marked objects together. An object's new address is the count of the marked words before it, so headers
// need no forwarding address. Workers take the chunks of the space in order, bring their references up to date all at
// once, and move them in turn.
#include <sched.h>

#include <cstring>
#include <vector>

#include "runtime/heap/collector.h"
#include "runtime/heap/crew.h"
#include "runtime/heap/old_space.h"
#include "runtime/threads/futex.h"

namespace demi {
namespace {

// It is still in the cache when it is moved.
constexpr size_t kChunkBytes = 256 * kKiB;

class Compactor final : public RootVisitor {
 public:
  explicit Compactor(const OldSpace& old)
      : RootVisitor(kAll),
        old_(old),
        marks_(old.marks()),
        space_(old.extent()),
        first_hole_(marks_.find(space_, false)),
        destinations_(space_.size() / kCardSize) {}

  // Returns the new top.
  uintptr_t run(int workers) {
    uintptr_t top = plan();
    if (top == first_hole_) return top;
    visit_all_roots(*this);
    run_job(workers, [&](int /*worker*/) {
      for (size_t chunk = 0; (chunk = next_chunk_++) + 1 < starts_.size();) slide(chunk);
    });
    return top;
  }

  void visit(Ref& slot) override {
    if (slot.address() >= first_hole_) slot = object_at(destination(slot.address()));
  }

 private:
  uintptr_t plan() {
    uintptr_t top = space_.begin;
    for (uintptr_t card = space_.begin; card < space_.end; card += kCardSize) {
      destinations_[(card - space_.begin) / kCardSize] = object_at(top);
      top += std::popcount(marks_.of_card(card)) * size_t{kObjectAlignment};
    }
    for (uintptr_t border = space_.begin; border < space_.end; border += kChunkBytes) {
      Object* on_border = marks_.has(border) ? old_.card(border, marks_).first_object.get() : object_at(border);
      starts_.push_back(address_of(on_border) < border ? place_of(on_border).end : border);
    }
    starts_.push_back(space_.end);
    return top;
  }

  uintptr_t destination(uintptr_t address) const {
    return destinations_[(address - space_.begin) / kCardSize].address() + marks_.bytes_before(address);
  }

  void slide(size_t chunk) {
    Region objects{starts_[chunk], starts_[chunk + 1]};
    marks_.for_each_run(objects, true, [&](Region run) { update(run); });
    // What this chunk overwrites must have gone.
    while (!spin_until([&] { return moved_chunks_ == chunk; })) sched_yield();
    marks_.for_each_run({std::max(objects.begin, first_hole_), objects.end}, true, [&](Region run) {
      std::memmove(at_address<void>(destination(run.begin)), at_address<void>(run.begin), run.size());
    });
    ++moved_chunks_;
  }

  void update(Region run) {
    size_t distance = run.begin - destination(run.begin);
    for (uintptr_t address = run.begin; address < run.end;) {
      Object* object = object_at(address);
      const Class& klass = *object->klass;
      address += size_of(object, klass);
      old_.note_object({address_of(object) - distance, address - distance});
      for_each_reference(object, klass, [&](Ref& slot) { visit(slot); });
      if (klass.reference_kind != ReferenceKind::kNone) visit(referent_of(object));
    }
  }

  const OldSpace& old_;
  const WordMap marks_;
  const Region space_;
  // Nothing before it moves.
  const uintptr_t first_hole_;
  // Where the first marked word of each card goes.
  std::vector<Ref> destinations_;
  // Each chunk has the objects from its start up to the next one's.
  std::vector<uintptr_t> starts_;
  alignas(2 * kCacheLine) std::atomic<size_t> next_chunk_ = 0;
  std::atomic<size_t> moved_chunks_ = 0;
};

}  // namespace

void compact(OldSpace& old, int workers, bool poisons) {
  // No object is young.
  Cards::clean(old.extent(), [](Region) {});
  uintptr_t top = Compactor(old).run(workers);
  if (poisons) old.objects().for_each_run({top, old.extent().end}, true, poison);
  old.keep_only_up_to(top);
}

}  // namespace demi
