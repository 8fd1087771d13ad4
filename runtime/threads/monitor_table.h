// What the compiler's stubs know of monitors. A monitor starts with a word that is laid out like a thin lock, so the
// same compare-and-swap enters and leaves both, for as long as the word's tag is zero and its count is not full.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/objects/object.h"

namespace demi {

struct Monitor;

inline constexpr uint32_t kThinRecursionMask = (1 << kThinOwnerShift) - kThinRecursion;
inline constexpr size_t kMonitorSize = 48;

// What a lock word with kMonitorTag indexes. Null until the first inflation.
inline Monitor* monitor_table = nullptr;

}  // namespace demi
