// Java's arithmetic, where C++'s differs or is undefined.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace demi {

// The divisor is not zero.
template <typename T>
T java_divide(T dividend, T divisor) {
  return divisor == -1 ? static_cast<T>(-static_cast<std::make_unsigned_t<T>>(dividend)) : dividend / divisor;
}

template <typename T>
T java_remainder(T dividend, T divisor) {
  if constexpr (std::is_floating_point_v<T>) {
    // Whole numbers are common, above all in scripting languages, and fmod is slow.
    constexpr T kPastInt = 0x1p31;
    bool is_small = dividend >= 1 && dividend < kPastInt && divisor >= 1 && divisor < kPastInt;
    auto whole = [](T value) { return static_cast<int32_t>(value); };
    if (is_small && whole(dividend) == static_cast<double>(dividend) &&
        whole(divisor) == static_cast<double>(divisor)) {
      return static_cast<T>(whole(dividend) % whole(divisor));
    }
    return std::fmod(dividend, divisor);
  } else {
    return divisor == -1 ? 0 : dividend % divisor;
  }
}

template <typename Integer, typename Floating>
Integer java_truncate(Floating value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<Floating>(Limits::max())) return Limits::max();
  return value <= static_cast<Floating>(Limits::min()) ? Limits::min() : static_cast<Integer>(value);
}

template <typename T>
int32_t java_compare(T left, T right, int32_t unordered = 0) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isunordered(left, right)) return unordered;
  }
  return (left > right ? 1 : 0) - (left < right ? 1 : 0);
}

}  // namespace demi
