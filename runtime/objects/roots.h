// The roots, beside handles, frames and the threads' own fields.
#pragma once

#include "runtime/base/value.h"

namespace demi {

class Arena;
class Thread;

class RootVisitor {
 public:
  // The slot may be null. Each slot is visited once in a pass; a collection may make several passes.
  virtual void visit(Ref& slot) = 0;
  enum Pass : uint8_t {
    // Only references to young objects matter, and nothing is weak but weak globals.
    kYoung,
    // Finding what lives: a slot that is held weakly is left out.
    kMarking,
    // Every slot, weak ones too. The visitor may clear those.
    kAll,
  };
  const Pass pass;

 protected:
  explicit RootVisitor(Pass kind) : pass(kind) {}
  ~RootVisitor() = default;
};

// Only the interpreter knows which of its slots hold references.
inline void (*visit_interpreted_frames)(Thread& thread, RootVisitor& visitor) = nullptr;

// A slot outside the heap, below 2 GiB, that keeps its object alive and follows it, until it is released. Only one that
// begins as null may be given another object.
Ref* new_global(Object* object);
// The same, for as long as its owner lives, which it does not keep alive. It must not be released.
Ref* new_global(Object* object, Arena& owner);
// Like the first, but the collector clears it when nothing else reaches the object.
Ref* new_weak_global(Object* object);
void release_global(Ref* slot);

}  // namespace demi
