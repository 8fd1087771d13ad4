// The steps of a collection. Each is called with the world stopped.
#pragma once

#include <vector>

#include "runtime/heap/references.h"
#include "runtime/heap/spaces.h"
#include "runtime/objects/roots.h"

namespace demi {

// A walk over the live objects. Visiting a slot keeps its object alive, and all that the object reaches.
class Tracer : public RootVisitor {
 public:
  // Whether the slot's object has been found alive, or is not being collected. If so, the slot is brought up to date.
  virtual bool survives(Ref& slot) = 0;

 protected:
  using RootVisitor::RootVisitor;
  ~Tracer() = default;
};

// roots.cpp: everything but the mirrors.
void visit_strong_roots(RootVisitor& visitor);
void visit_root_sources(RootVisitor& visitor);
void visit_weak_globals(RootVisitor& visitor);
void clear_dead_weak_globals(Tracer& tracer);

// immovables.cpp: the fields and statics of all mirrors or, for a young pass, of those on dirty cards.
void visit_mirrors(RootVisitor& visitor);
// Those of one arena, and its globals.
void visit_arena(const Arena& arena, RootVisitor& visitor);

// references.cpp
inline Ref& referent_of(Object* reference) { return reference->at<Ref>(reference_layout.referent); }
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

// scavenger.cpp: empties eden and the survivor space. What was in eden goes to the other survivor space while
// `survivor_capacity` lasts, and the rest to the old space, which must have room for everything. Returns the new
// survivors.
Region scavenge(OldSpace& old, Region survivors, size_t survivor_capacity);

// compactor.cpp: unloads the arenas that are dead, and slides the live objects of the old space together. The young
// spaces are empty. Returns whether a soft reference may have kept anything alive.
bool compact(OldSpace& old, bool clears_soft);

// heap_check.cpp: ends the process unless every reference leads to an object, and is on a dirty card if it needs to be.
// Eden is empty.
void check_heap(const OldSpace& old, Region survivors);
// Overwrites memory whose objects have moved, so that a stale pointer to one of them faults.
void poison(Region region);

}  // namespace demi
