// Objects that stand for a record: mirrors, and the tokens by which Java objects hold an arena. They lie in
// kMirrorRegion and never move. Each lives exactly as long as its record's arena, and keeps that alive.
#pragma once

#include "runtime/objects/object.h"
#include "runtime/records/arena.h"

namespace demi {

// Sets mirrored.mirror to a zeroed object of `bytes`, and returns it. `class_class` is java.lang.Class, and
// mirrored.static_reference_offsets is already set. Neither function collects.
Object* allocate_mirror(Class& class_class, Class& mirrored, size_t bytes);

// A plain Object to any Java code that should see it.
Object* allocate_token(Class& object_class, const void* record);

// Keeps a class loaded as long as the arena lives.
void keep_loaded(const Class& klass, Arena& owner);

template <typename T>
T* record_of(Object* immovable) {
  return immovable->at<Low<T>>(kMirrorClassOffset);
}

}  // namespace demi
