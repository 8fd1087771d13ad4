// Thresholds of copying, call sites and ranges.
#pragma once

#include <cstddef>

namespace demi::tunables {

// clang-format off
inline constexpr int kInlineCopyValues = 16;  // So many fields or elements are copied one by one, which lets the copy stay in registers.
inline constexpr int kCallSiteGuesses = 8;  // A call site that has outdated so many compiles keeps changing, and its target is called indirectly.
inline constexpr int kLongRangeDepth = 3;  // Enough for a sum of products of widened ints. Each level doubles the search.
inline constexpr int kProcessorCountMillis = 20;  // The number of processors is believed for so long, since asking takes a system call.
inline constexpr double kEarlyDifferenceProbability = 0.8;  // So often two strings that are put in order differ in their first eight characters.
inline constexpr int kAddressDepth = 4;  // Enough for a buffer's address, plus an offset, plus a scaled index.
// clang-format on

}  // namespace demi::tunables
