// Between the records of members and the objects of java.lang.reflect.
#pragma once

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

// A new Method, or a Constructor if it is one. These load the classes that the descriptor names.
Object* reflect_method(Thread& thread, Method& method);
Object* reflect_field(Thread& thread, Field& field);

// Of a Method or a Constructor.
Method& method_of_reflected(Object* executable);
Field& field_of_reflected(Object* field);

// JVMS 4.3.3 allows one fewer, receiver included.
inline constexpr size_t kMaxArgumentSlots = 256;

// What a virtual call of `method` runs. It collects only if it throws.
Method* select_override(Thread& thread, Method& method, Object* receiver);

}  // namespace demi
