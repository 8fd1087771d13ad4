// Making an object of the library by one of its constructors.
#pragma once

#include "vm/library/known.h"
#include "vm/objects/allocation.h"
#include "vm/upward.h"

namespace demi {

// Null if an exception is pending, before or after. References among the arguments are handles.
template <typename... Arguments>
Object* construct(Thread& thread, KnownMethod& constructor, Arguments... arguments) {
  KnownClass& klass = constructor.holder();
  if (thread.has_exception() || klass.initialized(thread) == nullptr) return nullptr;
  Handle made = new_handle(thread, new_instance(thread, klass.get()));
  if (made) call_java(thread, constructor.get(), made, arguments...);
  return thread.has_exception() ? nullptr : made.get();
}

}  // namespace demi
