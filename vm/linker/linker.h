// Linking (JVMS 5.4) and initializing (JVMS 5.5) a class.
#pragma once

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"

namespace demi {

// Links the supertypes, verifies the class, and publishes its vtable.
bool link_class(Thread& thread, Class& klass);
// For an array class, or a class of the JDK before any code is compiled. It runs no Java code and never collects.
void link_boot_class(Class& klass);

bool initialize_slowly(Thread& thread, Class& klass);

// Links first. It is also true while this very thread is initializing the class, so ask is_initialized() before
// remembering the answer.
inline bool initialize_class(Thread& thread, Class& klass) {
  return klass.is_initialized() || initialize_slowly(thread, klass);
}

}  // namespace demi
