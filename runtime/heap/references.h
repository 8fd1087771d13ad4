// Soft, weak, final and phantom references: what the collector must know of them, and the list of those it has dealt
// with, which the library's Reference Handler thread takes.
#pragma once

#include <cstdint>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

// The offsets of java.lang.ref.Reference's fields. Set before the first collection.
struct ReferenceLayout {
  uint32_t referent;
  uint32_t next;
  uint32_t discovered;
};
inline ReferenceLayout reference_layout;

bool has_pending_references();
void wait_for_pending_references(Thread& thread);
// The first of a list that is linked through `discovered`, or null.
Object* take_pending_references();

}  // namespace demi
