// Primitive values as objects, and the conversions that reflection applies to them.
#pragma once

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

// Each primitive type, by the word in the names of Java's and JNI's accessors, with its JNI type.
#define DEMI_PRIMITIVE_TYPES(X) \
  X(Boolean, jboolean)          \
  X(Byte, jbyte) X(Char, jchar) X(Short, jshort) X(Int, jint) X(Long, jlong) X(Float, jfloat) X(Double, jdouble)

namespace demi {

// java.lang.Integer for kInt, and so on. Not for kRef or kVoid.
Class& box_class(Type type);

// A new box; a reference is returned as it is, and void as null.
Object* box(Thread& thread, Type type, Value value);
// The boxes that valueOf gives for the values from `low` on. Null if the type has none, or they are not yet made.
struct BoxCache {
  Array* boxes = nullptr;
  int32_t low = 0;
};
BoxCache box_cache(Type type);
// Null if the cache does not have it.
Object* cached_box(Type type, Value value);
// The type of what a box holds, or kVoid if `object` is null or no box.
Type unbox(Object* object, Value& value);
// The identity or a widening primitive conversion (JLS 5.1.2). False if there is none.
bool widen(Type from, Type to, Value& value);

// Native code leaves the high bits of a small value undefined. This makes it the int that Java would hold.
Value narrow(Type type, Value value);

// A field or an array element of a type that is known only at run time.
Value load_value(Object* object, size_t offset, Type type);
void store_value(Object* object, size_t offset, Type type, Value value);

}  // namespace demi
