#include "vm/natives/kernels/digits.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"

namespace demi {
namespace {

constexpr int kWordDigits = sizeof(uint64_t);
constexpr uint64_t kZeros = 0x3030303030303030;

uint64_t magnitude_of(int64_t value) { return value < 0 ? 0 - static_cast<uint64_t>(value) : value; }

// One in each byte, the first lowest. Each step divides all its lanes at once, into lanes half as wide.
uint64_t eight_digits(uint32_t number) {
  uint64_t fours = number / 10000 | uint64_t{number % 10000} << 32;
  uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
  uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  return tens | (twos - 10 * tens) << 8;
}

// The word's last `count` bytes, as two that may overlap.
template <typename Half>
void put_ends(uint8_t* start, uint64_t word, int count) {
  auto first = static_cast<Half>(word >> 8 * (kWordDigits - count));
  auto last = static_cast<Half>(word >> 8 * (kWordDigits - sizeof(Half)));
  std::memcpy(start, &first, sizeof first);
  std::memcpy(start + count - sizeof last, &last, sizeof last);
}

[[gnu::always_inline]] inline void put_decimal(int64_t value, uint8_t* start, int size) {
  uint64_t rest = magnitude_of(value);
  if (value < 0) {
    *start++ = '-';
    --size;
  }
  for (; size > kWordDigits; rest /= kPowersOfTen[kWordDigits]) {
    size -= kWordDigits;
    uint64_t word = eight_digits(rest % kPowersOfTen[kWordDigits]) | kZeros;
    std::memcpy(start + size, &word, sizeof word);
  }
  if (size == 1) {
    *start = '0' + rest;
  } else {
    uint64_t word = eight_digits(rest) | kZeros;
    size >= 4 ? put_ends<uint32_t>(start, word, size) : put_ends<uint16_t>(start, word, size);
  }
}

template <typename Integer>
int32_t size_of(Integer value) {
  return decimal_size(value);
}

// Writes before character `end`, and returns the index of the first.
template <typename Integer, typename Char>
[[gnu::flatten]] int32_t get_chars(Integer value, int32_t end, Array* bytes) {
  int32_t size = decimal_size(value);
  if (end < size || static_cast<size_t>(end) > bytes->length / sizeof(Char)) return end;
  (sizeof(Char) == 1 ? put_latin1_decimal : put_utf16_decimal)(bytes, end - size, value, size);
  return end - size;
}

template <typename Integer>
constexpr BuiltinMethod kMeasurer = kernel<size_of<Integer>, Touch::kNothing>("stringSize",
                                                                              sizeof(Integer) == 4 ? "(I)" : "(J)");

template <typename Integer, typename Char>
constexpr BuiltinMethod writer(std::string_view name) {
  return kernel<get_chars<Integer, Char>, Touch::kWrites, Type::kByte>(name,
                                                                       sizeof(Integer) == 4 ? "(II[B)" : "(JI[B)");
}

template <typename Integer>
constexpr BuiltinMethod kBoxMethods[] = {kMeasurer<Integer>.in(until(21)),
                                         writer<Integer, uint8_t>("getChars").in(until(21))};
const BuiltinTable kInt(jdk::boxed_int, kBoxMethods<int32_t>);
const BuiltinTable kLong(jdk::boxed_long, kBoxMethods<int64_t>);

constexpr BuiltinMethod kUtf16Methods[] = {writer<int32_t, uint16_t>("getChars").in(until(21)),
                                           writer<int64_t, uint16_t>("getChars").in(until(21))};
const BuiltinTable kUtf16(jdk::string_utf16, kUtf16Methods);

constexpr BuiltinMethod kDigitMethods[] = {
    kMeasurer<int32_t>,
    kMeasurer<int64_t>,
    writer<int32_t, uint8_t>("uncheckedGetCharsLatin1"),
    writer<int64_t, uint8_t>("uncheckedGetCharsLatin1"),
    writer<int32_t, uint16_t>("uncheckedGetCharsUTF16"),
    writer<int64_t, uint16_t>("uncheckedGetCharsUTF16"),
};
const BuiltinTable kDigits(jdk::decimal_digits, kDigitMethods);

}  // namespace

int32_t decimal_size(int64_t value) {
  // Zero has one digit too.
  uint64_t magnitude = magnitude_of(value) | 1;
  auto fewer = static_cast<int32_t>(std::bit_width(magnitude) * kDigitsPerBit >> kDigitsPerBitShift);
  return fewer + (magnitude >= kPowersOfTen[fewer] ? 1 : 0) + (value < 0 ? 1 : 0);
}

void put_latin1_decimal(Array* to, int32_t at, int64_t value, int32_t size) {
  put_decimal(value, to->data<uint8_t>() + at, size);
}

void put_utf16_decimal(Array* to, int32_t at, int64_t value, int32_t size) {
  std::array<uint8_t, kPowersOfTen.size()> narrow;
  put_decimal(value, narrow.data(), size);
  std::copy_n(narrow.begin(), size, to->data<uint16_t>() + at);
}

}  // namespace demi
