// Java's arithmetic, where C++'s differs or is undefined.
#pragma once

#include <algorithm>
#include <bit>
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

// What fmod gives, which takes a step for each bit of the quotient. This divides the significands as integers.
inline double floating_remainder(double dividend, double divisor) {
  constexpr int kFractionBits = std::numeric_limits<double>::digits - 1;
  constexpr uint64_t kOne = uint64_t{1} << kFractionBits;
  if (std::abs(dividend) < std::abs(divisor)) return dividend;
  auto exponent = [](double value) {
    return static_cast<int>(std::bit_cast<uint64_t>(std::abs(value)) >> kFractionBits);
  };
  auto significand = [](double value) { return std::bit_cast<uint64_t>(value) % kOne + kOne; };
  if (!std::isfinite(dividend) || std::isnan(divisor) || exponent(divisor) <= kFractionBits)
    return std::fmod(dividend, divisor);
  int gap = exponent(dividend) - exponent(divisor);
  int dropped = std::min(std::countr_zero(significand(divisor)), gap);
  uint64_t modulus = significand(divisor) >> dropped;
  uint64_t rest = significand(dividend);
  gap -= dropped;
  do {
    int step = std::min(gap, std::countl_zero(rest));
    rest = (rest << step) % modulus;
    gap -= step;
  } while (gap > 0 && rest != 0);
  auto unit =
      std::bit_cast<double>(static_cast<uint64_t>(exponent(divisor) + dropped - kFractionBits) << kFractionBits);
  return std::copysign(static_cast<double>(static_cast<int64_t>(rest)) * unit, dividend);
}

template <typename T>
T java_remainder(T dividend, T divisor) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(floating_remainder(dividend, divisor));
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
