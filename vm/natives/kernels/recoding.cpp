// Moving characters between one byte and two. Two-byte characters are `Stored` in an array of bytes or of chars.
#include "vm/natives/kernels/recoding.h"

#include <emmintrin.h>

#include <bit>

#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/long_runs.h"
#include "vm/natives/kernels/short_moves.h"
#include "vm/natives/kernels/vectors.h"

namespace demi {
namespace {

constexpr size_t kLanes = 8;
constexpr uint16_t kLastAscii = 0x7f;
constexpr uint16_t kLastLatin1 = 0xff;

[[gnu::always_inline]] inline void widen_bytes(const uint8_t* bytes, uint16_t* chars, size_t count) {
  auto widen = [&](size_t at) {
    __m128i narrow = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes + at));
    store_vector(chars + at, _mm_unpacklo_epi8(narrow, _mm_setzero_si128()));
  };
  if (count < kLanes) {
    std::copy_n(bytes, count, chars);
    return;
  }
#pragma GCC unroll 2
  for (size_t at = 0; at + kLanes < count; at += kLanes) widen(at);
  widen(count - kLanes);
}

template <typename Stored>
void inflate(Pieces& pieces, Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  std::span<uint8_t> bytes = within<uint8_t>(source, from, count);
  std::span<uint16_t> chars = within<uint16_t, Stored>(target, to, static_cast<int32_t>(bytes.size()));
  auto [at, end] = pieces.next(chars.size(), sizeof(uint16_t));
  widen_bytes(bytes.data() + at, chars.data() + at, end - at);
}

// Returns how many came before the first that is above `last`.
template <typename Stored, uint16_t last>
int32_t compress(Pieces& pieces, Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  std::span<uint16_t> chars = within<uint16_t, Stored>(source, from, count);
  std::span<uint8_t> bytes = within<uint8_t>(target, to, static_cast<int32_t>(chars.size()));
  auto [at, end] = pieces.next(bytes.size(), sizeof(uint16_t));
  auto narrow = [&](size_t first, size_t second) {
    __m128i low = load_vector(&chars[first]);
    __m128i high = load_vector(&chars[second]);
    __m128i excess = _mm_subs_epu16(low | high, _mm_set1_epi16(last));
    if (_mm_movemask_epi8(_mm_cmpeq_epi16(excess, _mm_setzero_si128())) != UINT16_MAX) return false;
    __m128i both = _mm_packus_epi16(low, high);
    _mm_storel_epi64(reinterpret_cast<__m128i*>(&bytes[first]), both);
    _mm_storel_epi64(reinterpret_cast<__m128i*>(&bytes[second]), swap_halves(both));
    return true;
  };
  while (at + 2 * kLanes <= end && narrow(at, at + kLanes)) at += 2 * kLanes;
  // The last vectors overlap what has been done, or each other.
  if (end - at < 2 * kLanes && end >= kLanes && narrow(std::min(at, end - kLanes), end - kLanes)) at = end;
  for (; at < end && chars[at] <= last; ++at) bytes[at] = chars[at];
  if (at < end) pieces.has_more = false;
  return static_cast<int32_t>(at);
}

int32_t has_negatives(Pieces& pieces, Array* array, int32_t from, int32_t count) {
  std::span<int8_t> bytes = pieces.next(within<int8_t>(array, from, count));
  size_t at = is_long_run(bytes.size()) ? skip_ascii(reinterpret_cast<uint8_t*>(bytes.data()), 0, bytes.size()) : 0;
  for (; at + sizeof(__m128i) <= bytes.size(); at += sizeof(__m128i)) {
    if (_mm_movemask_epi8(_mm_loadu_si128(reinterpret_cast<__m128i*>(&bytes[at]))) != 0) return pieces.finish(1);
  }
  // The last vector ends with the bytes, and so may start in the array's header.
  size_t early = at + sizeof(__m128i) - bytes.size();
  return _mm_movemask_epi8(load_vector(bytes.data() + at - early)) >> early != 0 ? pieces.finish(1) : 0;
}

// Returns how many came before the first that is negative.
int32_t count_positives(Pieces& pieces, Array* array, int32_t from, int32_t count) {
  std::span<uint8_t> bytes = within<uint8_t>(array, from, count);
  auto [at, end] = pieces.next(bytes.size());
  if (is_long_run(end - at)) at = skip_ascii(bytes.data(), at, end);
  unsigned negatives = 0;
  for (; at + sizeof(__m128i) <= end; at += sizeof(__m128i)) {
    negatives = _mm_movemask_epi8(load_vector(&bytes[at]));
    if (negatives != 0) break;
  }
  // As above.
  size_t early = at + sizeof(__m128i) - end;
  if (negatives == 0) negatives = _mm_movemask_epi8(load_vector(bytes.data() + at - early)) >> early;
  return negatives != 0 ? pieces.finish(static_cast<int32_t>(at + std::countr_zero(negatives)))
                        : static_cast<int32_t>(end);
}

void get_chars(Pieces& pieces, Array* value, int32_t begin, int32_t end, Array* target, int32_t to) {
  std::span<uint16_t> from = within<uint16_t, uint8_t>(value, begin, end - begin);
  std::span<uint16_t> chars = within<uint16_t>(target, to, static_cast<int32_t>(from.size()));
  Pieces::Piece piece = pieces.next(chars.size(), sizeof(uint16_t));
  std::memcpy(chars.data() + piece.begin, from.data() + piece.begin, piece.size() * sizeof(uint16_t));
}

constexpr BuiltinMethod kLatin1Methods[] = {
    kernel<inflate<uint16_t>, Touch::kWrites>("inflate", "([BI[CII)V"),
    kernel<inflate<uint8_t>, Touch::kWrites, Type::kByte>("inflate", "([BI[BII)V"),
};
const BuiltinTable kLatin1Table(jdk::string_latin1, kLatin1Methods);

constexpr BuiltinMethod kUtf16Methods[] = {
    kernel<compress<uint16_t, kLastLatin1>, Touch::kWrites>("compress", "([CI[BII)I"),
    kernel<compress<uint8_t, kLastLatin1>, Touch::kWrites, Type::kByte>("compress", "([BI[BII)I"),
    kernel<get_chars, Touch::kWrites>("getChars", "([BII[CI)V"),
};
const BuiltinTable kUtf16(jdk::string_utf16, kUtf16Methods);

constexpr BuiltinMethod kCodingMethods[] = {
    kernel<has_negatives, Touch::kReads, Type::kByte>("hasNegatives"),
    kernel<count_positives, Touch::kReads, Type::kByte>("countPositives").in(since(21)),
    kernel<compress<uint8_t, kLastLatin1>, Touch::kWrites, Type::kByte>("implEncodeISOArray"),
    kernel<compress<uint16_t, kLastAscii>, Touch::kWrites>("implEncodeAsciiArray"),
};
const BuiltinTable kCoding(jdk::string_coding, kCodingMethods);

constexpr BuiltinMethod kEncoderMethods[] = {
    kernel<compress<uint16_t, kLastLatin1>, Touch::kWrites>("implEncodeISOArray")};
const BuiltinTable kEncoder(jdk::latin1_encoder, kEncoderMethods);

}  // namespace

void put_latin1(Array* to, int32_t at, Array* from) {
  move_short(to->data<char>() + at, from->data<char>(), static_cast<uint32_t>(from->length));
}

void put_utf16(Array* to, int32_t at, Array* from, int32_t coder) {
  uint16_t* place = to->data<uint16_t>() + at;
  if (coder == kLatin1) return widen_bytes(from->data<uint8_t>(), place, from->length);
  move_short(reinterpret_cast<char*>(place), from->data<char>(), static_cast<uint32_t>(from->length));
}

}  // namespace demi
