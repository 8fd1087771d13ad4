// Thresholds of the library's intrinsics.
#pragma once

#include <cstddef>

namespace demi::tunables {

inline constexpr size_t kInlineTextBytes = 48;  // A longer constant takes more code to store than a call to copy it.
inline constexpr int kGuardedCopyValues = 8;  // The bytes of a long; more guards and moves would cost more than a call.
inline constexpr double kUtf16Probability = 0.2;  // That a text is beyond Latin-1, where no profile says.

}  // namespace demi::tunables
