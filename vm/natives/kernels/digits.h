// Integers as decimal text.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/objects/object.h"

namespace demi {

inline constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// A number of so many bits has either `bits * kDigitsPerBit >> kDigitsPerBitShift` digits, or one more.
inline constexpr int kDigitsPerBit = 1233;
inline constexpr int kDigitsPerBitShift = 12;

// With the sign.
int32_t decimal_size(int64_t value);

// These write it where a string's bytes have room for it, from character `at` on. `size` is its decimal_size().
void put_latin1_decimal(Array* to, int32_t at, int64_t value, int32_t size);
void put_utf16_decimal(Array* to, int32_t at, int64_t value, int32_t size);

}  // namespace demi
