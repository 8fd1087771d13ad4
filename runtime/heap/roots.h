// The one list of roots.
#pragma once

#include "runtime/base/value.h"

namespace demi {

class RootVisitor {
 public:
  // The slot may be null. Each slot is visited once in a pass; a collection may make several passes.
  virtual void visit(Ref& slot) = 0;
  // True if only references into the nursery matter to this pass.
  virtual bool is_young_only() const = 0;

 protected:
  ~RootVisitor() = default;
};

// A source is called with the world stopped. Handles, the threads' own fields and compiled frames are roots already.
using RootSource = void (*)(RootVisitor&);
void add_root_source(RootSource source);

// A slot outside the heap, below 2 GiB, that keeps its object alive and follows it, until it is released.
Ref* new_global(Object* object);
// The same, but the collector clears it when nothing else reaches the object.
Ref* new_weak_global(Object* object);
void release_global(Ref* slot);

// Whether a young collection may move the object.
bool is_young(const Object* object);

}  // namespace demi
