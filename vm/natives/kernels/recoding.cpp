// Moving characters between one byte and two. Two-byte characters are `Stored` in an array of bytes or of chars.
#include <emmintrin.h>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/long_runs.h"

namespace demi {
namespace {

constexpr size_t kLanes = 8;
constexpr uint16_t kLastAscii = 0x7f;
constexpr uint16_t kLastLatin1 = 0xff;

template <typename Stored>
void inflate(Pieces& pieces, Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  std::span<uint8_t> bytes = within<uint8_t>(source, from, count);
  std::span<uint16_t> chars = within<uint16_t, Stored>(target, to, static_cast<int32_t>(bytes.size()));
  auto [at, end] = pieces.next(chars.size(), sizeof(uint16_t));
  for (; at + kLanes <= end; at += kLanes) {
    __m128i narrow = _mm_loadl_epi64(reinterpret_cast<__m128i*>(&bytes[at]));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(&chars[at]), _mm_unpacklo_epi8(narrow, _mm_setzero_si128()));
  }
  for (; at < end; ++at) chars[at] = bytes[at];
}

// Returns how many came before the first that is above `last`.
template <typename Stored, uint16_t last>
int32_t compress(Pieces& pieces, Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  std::span<uint16_t> chars = within<uint16_t, Stored>(source, from, count);
  std::span<uint8_t> bytes = within<uint8_t>(target, to, static_cast<int32_t>(chars.size()));
  auto [at, end] = pieces.next(bytes.size(), sizeof(uint16_t));
  for (; at + kLanes <= end; at += kLanes) {
    __m128i wide = _mm_loadu_si128(reinterpret_cast<__m128i*>(&chars[at]));
    __m128i excess = _mm_subs_epu16(wide, _mm_set1_epi16(last));
    if (_mm_movemask_epi8(_mm_cmpeq_epi16(excess, _mm_setzero_si128())) != UINT16_MAX) break;
    _mm_storel_epi64(reinterpret_cast<__m128i*>(&bytes[at]), _mm_packus_epi16(wide, wide));
  }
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
  int all = 0;
  for (; at < bytes.size(); ++at) all |= bytes[at];
  return all < 0 ? pieces.finish(1) : 0;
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
const BuiltinTable kLatin1(jdk::string_latin1, kLatin1Methods);

// Their callers only ask whether the result is the count.
constexpr BuiltinMethod kUtf16Methods[] = {
    kernel<compress<uint16_t, kLastLatin1>, Touch::kWrites>("compress", "([CI[BII)I"),
    kernel<compress<uint8_t, kLastLatin1>, Touch::kWrites, Type::kByte>("compress", "([BI[BII)I"),
    kernel<get_chars, Touch::kWrites>("getChars", "([BII[CI)V"),
};
const BuiltinTable kUtf16(jdk::string_utf16, kUtf16Methods);

constexpr BuiltinMethod kCodingMethods[] = {
    kernel<has_negatives, Touch::kReads, Type::kByte>("hasNegatives"),
    kernel<compress<uint8_t, kLastLatin1>, Touch::kWrites, Type::kByte>("implEncodeISOArray"),
    kernel<compress<uint16_t, kLastAscii>, Touch::kWrites>("implEncodeAsciiArray"),
};
const BuiltinTable kCoding(jdk::string_coding, kCodingMethods);

constexpr BuiltinMethod kEncoderMethods[] = {
    kernel<compress<uint16_t, kLastLatin1>, Touch::kWrites>("implEncodeISOArray")};
const BuiltinTable kEncoder(jdk::latin1_encoder, kEncoderMethods);

}  // namespace
}  // namespace demi
