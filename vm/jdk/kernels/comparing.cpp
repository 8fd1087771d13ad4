// Hashing, comparing and searching the characters of strings. A Char is uint8_t for Latin-1, and uint16_t for UTF-16.
// An array's elements are padded to whole words, so a word that starts among them can be loaded.
#include <emmintrin.h>

#include <bit>

#include "vm/jdk/kernels/kernel.h"
#include "vm/jdk/kernels/long_runs.h"

namespace demi {
namespace {

constexpr size_t kWord = sizeof(uint64_t);

constexpr uint32_t power_of_31(size_t exponent) { return exponent == 0 ? 1 : 31 * power_of_31(exponent - 1); }

// The hash of the characters in a word. Neighbouring lanes are combined in parallel, into lanes twice as wide.
template <typename Char>
uint32_t hash_word(uint64_t word) {
  constexpr uint64_t kEvenBytes = 0x00ff00ff00ff00ff;
  constexpr uint64_t kEvenShorts = 0x0000ffff0000ffff;
  if (sizeof(Char) == 1) word = (word & kEvenBytes) * 31 + (word >> 8 & kEvenBytes);
  word = (word & kEvenShorts) * power_of_31(2 / sizeof(Char)) + (word >> 16 & kEvenShorts);
  return word * power_of_31(4 / sizeof(Char)) + (word >> 32);
}

// Leading zeros do not change a hash, so the odd characters come first, shifted to the end of a word.
template <typename Char>
int32_t hash(Array* value) {
  std::span<uint8_t> bytes = within<uint8_t>(value);
  if (bytes.empty()) return 0;
  size_t spare = -bytes.size() % kWord;
  uint32_t sum = hash_word<Char>(load_word(bytes.data()) << 8 * spare);
  for (size_t at = kWord - spare; at < bytes.size(); at += kWord) {
    sum = sum * power_of_31(kWord / sizeof(Char)) + hash_word<Char>(load_word(&bytes[at]));
  }
  return static_cast<int32_t>(sum);
}

__m128i load_vector(const void* unaligned) { return _mm_loadu_si128(static_cast<const __m128i*>(unaligned)); }

// The first offset at which the bytes differ. It stops at the first that it cannot load a whole word from.
size_t equal_words(const uint8_t* left, const uint8_t* right, size_t size) {
  size_t at = is_long_run(size) ? skip_equal(left, right, 0, size) : 0;
  for (; at + sizeof(__m128i) <= size; at += sizeof(__m128i)) {
    auto same =
        static_cast<uint16_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(load_vector(left + at), load_vector(right + at))));
    if (same != UINT16_MAX) return at + std::countr_one(same);
  }
  return at + kWord > size ? at : at + std::countr_zero(load_word(left + at) ^ load_word(right + at)) / 8;
}

// It may be past `size`, if they do not differ before.
size_t first_difference(Array* left, Array* right, size_t size) {
  return equal_words(left->data<uint8_t>(), right->data<uint8_t>(), align_up(size, kWord));
}

int32_t equals(Array* left, Array* right) {
  size_t size = left->length;
  return left->length == right->length && first_difference(left, right, size) >= size ? 1 : 0;
}

template <typename Char>
int32_t compare(Array* left, Array* right) {
  size_t size = std::min(left->length, right->length);
  size_t at = first_difference(left, right, size);
  if (at >= size) return (left->length - right->length) / static_cast<int32_t>(sizeof(Char));
  return left->data<Char>()[at / sizeof(Char)] - right->data<Char>()[at / sizeof(Char)];
}

// The index of the first element that differs, or the complement of the number at the end that were not compared.
int32_t mismatch(Object* left, int64_t left_offset, Object* right, int64_t right_offset, int32_t count, int32_t shift) {
  size_t size = (static_cast<size_t>(count) << shift) & ~(kWord - 1);
  size_t at = equal_words(at_address<uint8_t>(low_address(left) + left_offset),
                          at_address<uint8_t>(low_address(right) + right_offset), size);
  auto index = static_cast<int32_t>(at >> shift);
  return at < size ? index : ~(count - index);
}

// A bit for the first byte of each character that matches.
template <typename Char>
unsigned matches(const Char* text, Char wanted) {
  if (sizeof(Char) == 1) return _mm_movemask_epi8(_mm_cmpeq_epi8(load_vector(text), _mm_set1_epi8(wanted)));
  return _mm_movemask_epi8(_mm_cmpeq_epi16(load_vector(text), _mm_set1_epi16(wanted))) & 0x5555;
}

// Only the places where both ends of the pattern match are looked at closely.
template <typename Char, typename PatternChar>
int32_t find_pattern(std::span<Char> text, std::span<PatternChar> pattern, size_t at) {
  constexpr size_t kLanes = sizeof(__m128i) / sizeof(Char);
  auto is_at = [&](size_t place) {
    size_t same = 0;
    while (same < pattern.size() && text[place + same] == pattern[same]) ++same;
    return same == pattern.size();
  };
  size_t last = pattern.size() - 1;
  if constexpr (sizeof(Char) == 1) {
    if (!pattern.empty() && at + last < text.size() && is_long_run(text.size() - last - at)) {
      at = skip_without_pair(text.data(), at, text.size() - last, pattern[0], pattern[last], last);
    }
  }
  for (; !pattern.empty() && at + last + kLanes <= text.size(); at += kLanes) {
    unsigned hits = matches<Char>(&text[at], pattern[0]) & matches<Char>(&text[at + last], pattern[last]);
    for (; hits != 0; hits &= hits - 1) {
      size_t place = at + std::countr_zero(hits) / sizeof(Char);
      if (is_at(place)) return static_cast<int32_t>(place);
    }
  }
  for (; at + pattern.size() <= text.size(); ++at) {
    if (is_at(at)) return static_cast<int32_t>(at);
  }
  return -1;
}

template <typename Char, typename PatternChar>
int32_t index_from(Array* text, int32_t count, Array* pattern, int32_t pattern_count, int32_t from) {
  return find_pattern(within<Char, uint8_t>(text, 0, count), within<PatternChar, uint8_t>(pattern, 0, pattern_count),
                      static_cast<uint32_t>(from));
}

template <typename Char, typename PatternChar>
int32_t index_of(Array* text, Array* pattern) {
  return index_from<Char, PatternChar>(text, INT32_MAX, pattern, INT32_MAX, 0);
}

template <typename Char>
int32_t index_of_char(Array* text, int32_t wanted, int32_t from, int32_t end) {
  auto pattern = static_cast<Char>(wanted);
  if (pattern != wanted) return -1;
  return find_pattern(within<Char, uint8_t>(text, 0, end), std::span(&pattern, 1), static_cast<uint32_t>(from));
}

template <auto function>
constexpr BuiltinMethod reader(std::string_view name, std::string_view descriptor) {
  return kernel<function, Touch::kReads, Type::kByte>(name, descriptor);
}

template <typename Char>
constexpr BuiltinMethod kStringMethods[] = {
    reader<hash<Char>>("hashCode", "([B)I"),
    reader<equals>("equals", "([B[B)Z"),
    reader<compare<Char>>("compareTo", "([B[B)I"),
    reader<index_of<Char, Char>>("indexOf", "([B[B)I"),
    reader<index_from<Char, Char>>("indexOf", "([BI[BII)I"),
    reader<index_of_char<Char>>("indexOfChar", "([BIII)I"),
};
const BuiltinTable kLatin1("java/lang/StringLatin1", kStringMethods<uint8_t>);
const BuiltinTable kUtf16("java/lang/StringUTF16", kStringMethods<uint16_t>);

constexpr BuiltinMethod kMixedMethods[] = {
    reader<index_of<uint16_t, uint8_t>>("indexOfLatin1", "([B[B)I"),
    reader<index_from<uint16_t, uint8_t>>("indexOfLatin1", "([BI[BII)I"),
};
const BuiltinTable kMixed("java/lang/StringUTF16", kMixedMethods);

constexpr BuiltinMethod kArrayMethods[] = {kernel<mismatch, Touch::kReads>("vectorizedMismatch")};
const BuiltinTable kArrays("jdk/internal/util/ArraysSupport", kArrayMethods);

}  // namespace
}  // namespace demi
