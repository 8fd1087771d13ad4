// The steps of a collection. Each but visit_arena() and settle_some_roots() is called with the world stopped.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/frames/compiled_frame.h"
#include "runtime/heap/references.h"
#include "runtime/heap/spaces.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/futex.h"

namespace demi {

class OldSpace;

// A walk over the live objects. Visiting a slot keeps its object alive, and all that the object reaches.
class Tracer : public RootVisitor {
 public:
  // Whether the slot's object has been found alive, or is not being collected. If so, the slot is brought up to date.
  virtual bool survives(Ref& slot) = 0;

 protected:
  using RootVisitor::RootVisitor;
  ~Tracer() = default;
};

// roots.cpp. The first leaves out the mirrors.
void visit_roots(RootVisitor& visitor);
void visit_all_roots(RootVisitor& visitor);
// For a heap dump, and whatever the state of a marking: what C++ and native code keep alive, without the frames.
void for_each_held_object(const std::function<void(Object*)>& visit);
void clear_dead_weak_globals(Tracer& tracer);
// A root is *settled* if the marking that is going on need not see it again: its object is marked and will stay where
// it is, and the root has not changed since. A marking pass leaves those out.
void unsettle_roots();
// Visits the threads from number `next` on, and advances that. Returns whether it has got through them all.
bool settle_threads(Tracer& marker, size_t& next, Deadline deadline);
// Beside the program, for a few microseconds. False when all globals and code have been looked at.
bool settle_some_roots(Tracer& marker);
// Discards the code that refers to something dead.
void clear_dead_code(Tracer& marks);
// A young collection visits only the roots that may refer to something young. This looks for more of them, after a
// marking has made sparse blocks young.
void remember_young_roots();
// The statics and the globals of one arena.
void visit_arena(Arena& arena, RootVisitor& visitor);

// Calls `visit(Ref&)` for each slot that the frame's stack map lists.
template <typename Visit>
void for_each_reference(const CompiledFrame& frame, Visit visit) {
  const Site& site = frame.site();
  for (uint32_t i = 0; i < site.reference_count; ++i)
    visit(frame.stack()[frame.code().reference_slots[site.first_reference + i]].as_ref);
  for (uint32_t rest = site.reference_registers; rest != 0; rest &= rest - 1)
    visit(frame.register_at(std::countr_zero(rest)).as_ref);
}

// immovables.cpp: the fields and statics of all mirrors or, for a young pass, of those on dirty cards.
void visit_mirrors(RootVisitor& visitor);
void visit_mirrors_of(const Arena& arena, RootVisitor& visitor);

// references.cpp
inline Ref& referent_of(Object* reference) { return reference->at<Ref>(reference_layout.referent); }
inline bool has_referent_in(Region part, Object* object, const Class& klass) {
  return klass.reference_kind != ReferenceKind::kNone && part.contains(address_of(&referent_of(object)));
}
// Calls `visit(Ref&)` for each slot on the cards, but not for a referent whose Reference `is_set_aside(Object*)`.
// `visit_class(const Class&)` is told of each object.
template <typename Visit, typename IsSetAside, typename VisitClass>
[[gnu::always_inline]] inline void for_each_slot(std::span<const Card> cards, Visit visit, IsSetAside is_set_aside,
                                                 VisitClass visit_class) {
  // Their memory is fetched while those before are read.
  constexpr size_t kCardsAhead = 4;
  for (size_t fetched = 0, scanned = 0; scanned < cards.size(); ++scanned) {
    for (; fetched < std::min(scanned + kCardsAhead, cards.size()); ++fetched) {
      __builtin_prefetch(cards[fetched].first_object.get());
      for (size_t line = 0; line < kCardSize; line += kCacheLine)
        __builtin_prefetch(at_address<void>(cards[fetched].region().begin + line));
    }
    Region part = cards[scanned].region();
    cards[scanned].for_each_object([&](Object * object, const Class& klass) __attribute__((always_inline)) {
      visit_class(klass);
      for_each_reference_in(part, object, klass, visit);
      if (has_referent_in(part, object, klass) && !is_set_aside(object)) visit(referent_of(object));
    });
  }
}
// Whether a Reference holds its referent like an ordinary field: a soft one while there is memory, and a final one on
// its way to the finalizer.
inline bool is_strong(Object* reference, ReferenceKind kind, bool clears_soft) {
  if (kind == ReferenceKind::kFinal) return reference->load_ref(reference_layout.next) != nullptr;
  return kind == ReferenceKind::kSoft && !clears_soft;
}
// Once all that is strongly reachable has been traced, settles the references that the tracer met, which may be listed
// twice, and the weak globals. Tracing what is to be finalized adds to the list.
void process_references(std::vector<Object*>& found, Tracer& tracer);
void visit_pending_references(RootVisitor& visitor);

// compactor.cpp: slides the marked objects together. Nothing is young.
void compact(OldSpace& old, int workers, bool poisons);

using ObjectVisitor = std::function<void(Object*)>;
using ObjectWalk = std::function<void(const ObjectVisitor&)>;

// heap_check.cpp: ends the process unless every reference leads to an object, and is on a dirty card if it needs to be.
// Eden is empty.
void check_heap(const OldSpace& old, Region survivors, const ObjectWalk& for_each_object);
// Overwrites memory whose objects have moved or died, so that a stale pointer to one of them faults.
void poison(Region region);
void poison_unmarked(const OldSpace& old);

}  // namespace demi
