// Thresholds of copying, and of call sites.
#pragma once

#include <cstddef>

namespace demi::tunables {

// clang-format off
inline constexpr int kInlineCopyValues = 16;  // So many fields or elements are copied one by one, which lets the copy stay in registers.
inline constexpr int kCallSiteGuesses = 8;  // A call site that has outdated so many compiles keeps changing, and its target is called indirectly.
// clang-format on

}  // namespace demi::tunables
