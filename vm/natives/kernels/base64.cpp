// Base64 (RFC 4648), in both its alphabets: whole groups of three bytes and four digits, eight groups at once. Padding
// and lines are the callers' work. They pass their object's own choice of alphabet, which is read from there.
#include <array>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/vectors.h"

namespace demi {
namespace {

constexpr size_t kBatch = 8;

struct Alphabet {
  std::string_view digits;
  // Negative for what is no digit.
  std::array<int8_t, 256> values{};

  explicit constexpr Alphabet(std::string_view all) : digits(all) {
    values.fill(-1);
    for (size_t i = 0; i < digits.size(); ++i) values[static_cast<uint8_t>(digits[i])] = static_cast<int8_t>(i);
  }
};
constexpr Alphabet kBasic("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
constexpr Alphabet kForUrls("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

[[gnu::target("avx2")]] __m256i each(int byte) { return _mm256_set1_epi8(static_cast<char>(byte)); }

[[gnu::target("avx2")]] void encode_groups(const Alphabet& alphabet, const uint8_t* in, uint8_t* out, size_t count) {
  // Makes each group a big-endian int. The upper half is loaded from the ninth byte on, to end with the batch.
  const __m256i spread = _mm256_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1,  //
                                          6, 5, 4, -1, 9, 8, 7, -1, 12, 11, 10, -1, 15, 14, 13, -1);
  // What to add to a value to make its digit: for capitals, for small letters, and for each of the other twelve.
  constexpr char kToNumeral = '0' - 52;
  const __m256i addends = _mm256_broadcastsi128_si256(
      _mm_setr_epi8('A', 'a' - 26, kToNumeral, kToNumeral, kToNumeral, kToNumeral, kToNumeral, kToNumeral, kToNumeral,
                    kToNumeral, kToNumeral, kToNumeral, static_cast<char>(alphabet.digits[62] - 62),
                    static_cast<char>(alphabet.digits[63] - 63), 0, 0));
  for (; count >= kBatch; count -= kBatch, in += 3 * kBatch, out += 4 * kBatch) {
    __m256i bits = _mm256_shuffle_epi8(_mm256_set_m128i(load_vector(in + 8), load_vector(in)), spread);
    __m256i values = _mm256_srli_epi32(bits, 18) | (_mm256_srli_epi32(bits, 4) & _mm256_set1_epi32(0x3f00)) |
                     (_mm256_slli_epi32(bits, 10) & _mm256_set1_epi32(0x3f0000)) | _mm256_slli_epi32(bits, 24);
    values &= each(0x3f);
    __m256i kinds = _mm256_sub_epi8(_mm256_subs_epu8(values, each(51)), _mm256_cmpgt_epi8(values, each(25)));
    store_wide(out, _mm256_add_epi8(values, _mm256_shuffle_epi8(addends, kinds)));
  }
  for (; count > 0; --count, in += 3) {
    int bits = in[0] << 16 | in[1] << 8 | in[2];
#pragma GCC unroll 4
    for (int shift = 18; shift >= 0; shift -= 6) *out++ = alphabet.digits[bits >> shift & 0x3f];
  }
}

// All ones in the bytes that are in the range.
[[gnu::target("avx2")]] __m256i between(__m256i bytes, char first, char last) {
  return _mm256_cmpgt_epi8(each(INT8_MIN + last - first + 1), _mm256_add_epi8(bytes, each(INT8_MIN - first)));
}

// Returns how many groups came before the first with something other than a digit in it.
[[gnu::target("avx2")]] size_t decode_groups(const Alphabet& alphabet, const uint8_t* in, uint8_t* out, size_t count) {
  const __m256i gather =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
  const char digit_62 = alphabet.digits[62];
  const char digit_63 = alphabet.digits[63];
  size_t done = 0;
  for (; done + kBatch <= count; done += kBatch, in += 4 * kBatch, out += 3 * kBatch) {
    __m256i digits = load_wide(in);
    // No digit is its own value, so this is zero only for what is no digit.
    __m256i addends = (between(digits, 'A', 'Z') & each(-'A')) | (between(digits, 'a', 'z') & each(26 - 'a')) |
                      (between(digits, '0', '9') & each(52 - '0')) |
                      (_mm256_cmpeq_epi8(digits, each(digit_62)) & each(62 - digit_62)) |
                      (_mm256_cmpeq_epi8(digits, each(digit_63)) & each(63 - digit_63));
    if (_mm256_movemask_epi8(_mm256_cmpeq_epi8(addends, __m256i{})) != 0) break;
    __m256i pairs = _mm256_maddubs_epi16(_mm256_add_epi8(digits, addends), _mm256_set1_epi16(0x0140));
    __m256i bits = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x00011000));
    __m256i bytes =
        _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(bits, gather), _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 3, 7));
    store_vector(out, _mm256_castsi256_si128(bytes));
    _mm_storel_epi64(reinterpret_cast<__m128i*>(out + sizeof(__m128i)), _mm256_extracti128_si256(bytes, 1));
  }
  for (const auto& values = alphabet.values; done < count; ++done, in += 4) {
    int bits = values[in[0]] << 18 | values[in[1]] << 12 | values[in[2]] << 6 | values[in[3]];
    if (bits < 0) break;
#pragma GCC unroll 3
    for (int shift = 16; shift >= 0; shift -= 8) *out++ = static_cast<uint8_t>(bits >> shift);
  }
  return done;
}

int32_t encode(Pieces& pieces, Object* encoder, Array* bytes, int32_t from, int32_t end, Array* text, int32_t to) {
  int64_t count = (int64_t{end} - from + 2) / 3;
  if (bytes == text || !holds(bytes, from, 3 * count) || !holds(text, to, 4 * count)) return kUnfinished;
  Pieces::Piece piece = pieces.next(count, 4);
  encode_groups(jdk::base64_encoder.is_url.get(encoder) ? kForUrls : kBasic,
                bytes->data<uint8_t>() + from + 3 * piece.begin, text->data<uint8_t>() + to + 4 * piece.begin,
                piece.size());
  return 0;
}

// It may stop after any group: its caller does the next one itself, or throws, and calls again. So it needs no pieces.
// Within one array, the bytes are written behind the digits that have been read.
int32_t decode(Object* decoder, Array* text, int32_t from, int32_t end, Array* bytes, int32_t to) {
  std::span<uint8_t> in = within<uint8_t>(text, from, end - from);
  std::span<uint8_t> out = within<uint8_t>(bytes, to);
  size_t count = std::min({in.size() / 4, out.size() / 3, kPieceBytes / 4});
  return static_cast<int32_t>(
      3 * decode_groups(jdk::base64_decoder.is_url.get(decoder) ? kForUrls : kBasic, in.data(), out.data(), count));
}

constexpr BuiltinMethod kEncoderMethods[] = {shortcut<encode>("encodeBlock", "([BII[BIZ)V").needing(feature::kAvx2)};
const BuiltinTable kEncoder(jdk::base64_encoder, kEncoderMethods);

constexpr BuiltinMethod kDecoderMethods[] = {kernel<decode, Touch::kWrites>("decodeBlock").needing(feature::kAvx2)};
const BuiltinTable kDecoder(jdk::base64_decoder, kDecoderMethods);

}  // namespace
}  // namespace demi
