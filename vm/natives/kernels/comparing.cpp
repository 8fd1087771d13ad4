// Hashing, comparing and searching the characters of strings. A Char is uint8_t for Latin-1, and uint16_t for UTF-16.
// An array's elements are padded to whole words, so a word that starts among them can be loaded.
#include <emmintrin.h>

#include <bit>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/long_runs.h"

namespace demi {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
static_assert(kArrayDataOffset >= sizeof(__m128i), "a vector that ends among the elements lies in the array");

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
int32_t hash(Pieces& pieces, Array* value) {
  std::span<uint8_t> bytes = within<uint8_t>(value);
  if (bytes.empty()) return 0;
  size_t odd = (bytes.size() - 1) % kWord + 1;
  std::span<uint8_t> words = bytes.subspan(odd);
  uint32_t sum = pieces.done == 0 ? hash_word<Char>(load_word(bytes.data()) << 8 * (kWord - odd)) : pieces.carry;
  for (auto [at, end] = pieces.next(words.size()); at < end; at += kWord) {
    sum = sum * power_of_31(kWord / sizeof(Char)) + hash_word<Char>(load_word(&words[at]));
  }
  pieces.carry = sum;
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

// The same for a size of whole words.
size_t first_difference(Pieces& pieces, const uint8_t* left, const uint8_t* right, size_t size) {
  auto [begin, end] = pieces.next(size);
  size_t at = begin + equal_words(left + begin, right + begin, end - begin);
  return at < end ? pieces.finish(at) : at;
}

[[gnu::noinline]] size_t first_difference_of_long(Pieces& pieces, Array* left, Array* right, size_t size) {
  return first_difference(pieces, left->data<uint8_t>(), right->data<uint8_t>(), align_up(size, kWord));
}

// It may be past `size`, if they do not differ before. A short one takes one vector, which starts in the header.
size_t first_difference(Pieces& pieces, Array* left, Array* right, size_t size) {
  if (size > sizeof(__m128i)) return first_difference_of_long(pieces, left, right, size);
  size_t early = sizeof(__m128i) - size;
  __m128i same = _mm_cmpeq_epi8(load_vector(left->data<char>() - early), load_vector(right->data<char>() - early));
  return std::countr_one(static_cast<unsigned>(_mm_movemask_epi8(same)) >> early);
}

int32_t equals(Pieces& pieces, Array* left, Array* right) {
  size_t size = left->length;
  return left->length == right->length && first_difference(pieces, left, right, size) >= size ? 1 : 0;
}

template <typename Char>
int32_t compare(Pieces& pieces, Array* left, Array* right) {
  size_t size = std::min(left->length, right->length);
  size_t at = first_difference(pieces, left, right, size);
  if (at >= size) return (left->length - right->length) / static_cast<int32_t>(sizeof(Char));
  return left->data<Char>()[at / sizeof(Char)] - right->data<Char>()[at / sizeof(Char)];
}

template <int sign>
int32_t compare_mixed(Pieces& pieces, Array* narrow_array, Array* wide_array) {
  constexpr size_t kLanes = sizeof(__m128i) / sizeof(uint16_t);
  std::span<uint8_t> narrow = within<uint8_t>(narrow_array);
  std::span<uint16_t> wide = within<uint16_t, uint8_t>(wide_array);
  auto [at, end] = pieces.next(std::min(narrow.size(), wide.size()), sizeof(uint16_t));
  for (; at + kLanes <= end; at += kLanes) {
    __m128i widened = _mm_unpacklo_epi8(_mm_cvtsi64_si128(static_cast<int64_t>(load_word(&narrow[at]))), __m128i{});
    if (_mm_movemask_epi8(_mm_cmpeq_epi16(widened, load_vector(&wide[at]))) != UINT16_MAX) break;
  }
  while (at < end && narrow[at] == wide[at]) ++at;
  return sign * (at < end ? pieces.finish(narrow[at] - wide[at]) : static_cast<int32_t>(narrow.size() - wide.size()));
}

int32_t compare_to_latin1(Pieces& pieces, Array* wide, Array* narrow) {
  return compare_mixed<-1>(pieces, narrow, wide);
}

// The index of the first element that differs, or the complement of the number at the end that were not compared.
int32_t mismatch(Pieces& pieces, Object* left, int64_t left_offset, Object* right, int64_t right_offset, int32_t count,
                 int32_t shift) {
  size_t size = (static_cast<size_t>(count) << shift) & ~(kWord - 1);
  size_t at = first_difference(pieces, reinterpret_cast<uint8_t*>(address_in(left, left_offset)),
                               reinterpret_cast<uint8_t*>(address_in(right, right_offset)), size);
  auto index = static_cast<int32_t>(at >> shift);
  return at < size ? index : ~(count - index);
}

// A bit for the first byte of each character that matches.
template <typename Char>
unsigned matches(const Char* text, Char wanted) {
  if (sizeof(Char) == 1) return _mm_movemask_epi8(_mm_cmpeq_epi8(load_vector(text), _mm_set1_epi8(wanted)));
  return _mm_movemask_epi8(_mm_cmpeq_epi16(load_vector(text), _mm_set1_epi16(wanted))) & 0x5555;
}

// The first place from `at` up to `end` at which `stops` says so. Only those where both ends of the pattern match need
// be offered.
template <typename Char, typename PatternChar, typename Stops>
size_t find_place(const Char* text, std::span<PatternChar> pattern, size_t at, size_t end, Stops stops) {
  constexpr size_t kLanes = sizeof(__m128i) / sizeof(Char);
  size_t last = pattern.size() - 1;
  // Most searches end within a few vectors of where they start, or of their last near miss.
  constexpr size_t kNear = 3 * kLanes;
  for (size_t far = at + kNear; at < end; at += kLanes) {
    if constexpr (sizeof(Char) == 1) {
      if (at == far && is_long_run(end - at)) [[unlikely]] {
        at = skip_without_pair(text, at, end, pattern[0], pattern[last], last);
        far = at + kNear;
      }
    }
    // The last vector ends with the text, and so may start in the array's header.
    size_t early = at + kLanes > end ? at + kLanes - end : 0;
    const Char* lanes = text + at - early;
    unsigned hits =
        (matches<Char>(lanes, pattern[0]) & matches<Char>(lanes + last, pattern[last])) >> early * sizeof(Char);
    for (; hits != 0; hits &= hits - 1) {
      size_t place = at + std::countr_zero(hits) / sizeof(Char);
      if (stops(place)) return place;
    }
  }
  return end;
}

// Near misses are work too, so a piece may end within one. It then carries how much has matched.
template <typename Char, typename PatternChar>
int32_t index_from(Pieces& pieces, Array* text_array, int32_t count, Array* pattern_array, int32_t pattern_count,
                   int32_t from) {
  std::span<Char> text = within<Char, uint8_t>(text_array, 0, count);
  std::span<PatternChar> pattern = within<PatternChar, uint8_t>(pattern_array, 0, pattern_count);
  size_t first = static_cast<uint32_t>(from);
  if (first + pattern.size() > text.size()) return -1;
  if (pattern.empty()) return from;
  auto [begin, end] = pieces.next(text.size() - pattern.size() + 1 - first, sizeof(Char));
  const Char* rest = &text[first];
  size_t budget = kPieceBytes;
  size_t same = 0;
  size_t found = find_place(rest, pattern, begin, end, [&, resumed = begin](size_t place) {
    size_t known = place == resumed ? pieces.carry : 0;
    size_t limit = std::min(pattern.size(), known + budget);
    for (same = known; same < limit && rest[place + same] == pattern[same];) ++same;
    budget -= same - known;
    return same == limit;
  });
  pieces.carry = found < end ? same : 0;
  if (found == end) return -1;
  pieces.done = found;
  pieces.has_more = same < pattern.size();
  return static_cast<int32_t>(first + found);
}

template <typename Char, typename PatternChar>
int32_t index_of(Pieces& pieces, Array* text, Array* pattern) {
  return index_from<Char, PatternChar>(pieces, text, INT32_MAX, pattern, INT32_MAX, 0);
}

template <typename Char>
[[gnu::noinline]] int32_t index_of_far_char(Pieces& pieces, std::span<Char> text, size_t first, Char pattern) {
  auto [begin, end] = pieces.next(text.size() - first, sizeof(Char));
  size_t found = find_place(&text[first], std::span(&pattern, 1), begin, end, [](size_t /*place*/) { return true; });
  return found < end ? pieces.finish(static_cast<int32_t>(first + found)) : -1;
}

// Most searches end within one vector.
template <typename Char>
int32_t index_of_char(Pieces& pieces, Array* text_array, int32_t wanted, int32_t from, int32_t count) {
  constexpr size_t kLanes = sizeof(__m128i) / sizeof(Char);
  auto pattern = static_cast<Char>(wanted);
  std::span<Char> text = within<Char, uint8_t>(text_array, 0, count);
  size_t first = static_cast<uint32_t>(from);
  if (pattern != wanted || first >= text.size()) return -1;
  bool is_last = first + kLanes >= text.size();
  unsigned hits =
      is_last ? matches(text.data() + text.size() - kLanes, pattern) >> (first + kLanes - text.size()) * sizeof(Char)
              : matches(&text[first], pattern);
  if (hits != 0) return from + std::countr_zero(hits) / static_cast<int>(sizeof(Char));
  return is_last ? -1 : index_of_far_char(pieces, text, first, pattern);
}

template <auto function>
constexpr BuiltinMethod reader(std::string_view name, std::string_view descriptor) {
  return kernel<function, Touch::kReads, Type::kByte>(name, descriptor);
}

template <typename Char>
constexpr BuiltinMethod kStringMethods[] = {
    reader<hash<Char>>("hashCode", "([B)I"),
    reader<equals>("equals", "([B[B)Z").in(sizeof(Char) == 1 ? Releases{} : until(21)),
    reader<compare<Char>>("compareTo", "([B[B)I"),
    reader<index_of<Char, Char>>("indexOf", "([B[B)I"),
    reader<index_from<Char, Char>>("indexOf", "([BI[BII)I"),
    reader<index_of_char<Char>>("indexOfChar", "([BIII)I"),
};
const BuiltinTable kLatin1(jdk::string_latin1, kStringMethods<uint8_t>);
const BuiltinTable kUtf16(jdk::string_utf16, kStringMethods<uint16_t>);

constexpr BuiltinMethod kNarrowMethods[] = {reader<compare_mixed<1>>("compareToUTF16", "([B[B)I")};
const BuiltinTable kNarrow(jdk::string_latin1, kNarrowMethods);

constexpr BuiltinMethod kMixedMethods[] = {
    reader<compare_to_latin1>("compareToLatin1", "([B[B)I"),
    reader<index_of<uint16_t, uint8_t>>("indexOfLatin1", "([B[B)I"),
    reader<index_from<uint16_t, uint8_t>>("indexOfLatin1", "([BI[BII)I"),
};
const BuiltinTable kMixed(jdk::string_utf16, kMixedMethods);

constexpr BuiltinMethod kArrayMethods[] = {kernel<mismatch, Touch::kReads>("vectorizedMismatch")};
const BuiltinTable kArrays(jdk::arrays_support, kArrayMethods);

}  // namespace
}  // namespace demi
