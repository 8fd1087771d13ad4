// What the natives behind java.lang.management share.
#pragma once

#include <cstdint>
#include <span>

#include "vm/library/known.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/upward.h"

namespace demi {

// What the library takes for a figure that is not known.
inline constexpr int64_t kUnknownFigure = -1;

// Null if an exception is pending, before or after. References among the arguments are handles.
template <typename... Arguments>
Object* construct(Thread& thread, KnownMethod& constructor, Arguments... arguments) {
  KnownClass& klass = constructor.holder();
  if (thread.has_exception() || klass.initialized(thread) == nullptr) return nullptr;
  Handle made = new_handle(thread, new_instance(thread, klass.get()));
  if (made) call_java(thread, constructor.get(), made, arguments...);
  return thread.has_exception() ? nullptr : made.get();
}

// Likewise.
inline Array* array_of(Thread& thread, KnownClass& element, std::span<const Handle> elements) {
  if (thread.has_exception()) return nullptr;
  return new_filled_array(thread, element.get(), elements.size(), [&](int i) { return elements[i].get(); });
}

}  // namespace demi
