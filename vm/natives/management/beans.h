// What the natives behind java.lang.management share.
#pragma once

#include <cstdint>
#include <span>

#include "vm/library/known.h"
#include "vm/objects/arrays.h"
#include "vm/objects/construct.h"
#include "vm/upward.h"

namespace demi {

// What the library takes for a figure that is not known.
inline constexpr int64_t kUnknownFigure = -1;

// Null if an exception is pending, before or after.
inline Array* array_of(Thread& thread, KnownClass& element, std::span<const Handle> elements) {
  if (thread.has_exception()) return nullptr;
  return new_filled_array(thread, element.get(), elements.size(), [&](int i) { return elements[i].get(); });
}

}  // namespace demi
