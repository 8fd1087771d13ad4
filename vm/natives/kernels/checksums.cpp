// CRC-32 (RFC 1952), CRC-32C (RFC 3720) and Adler-32 (RFC 1950).
//
// A CRC's polynomials are reflected: the lowest bit of a word is its highest term. The processor's product of two such
// words of 64 bits, read as a reflected word of 128, is x times their product. If one factor is a word of 32 bits in
// the lower half, that makes x^33.
#include <array>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/vectors.h"

namespace demi {
namespace {

using Bytes = std::span<const uint8_t>;

// Without their terms x^32.
constexpr uint32_t kCrc32Modulus = 0xedb88320;
constexpr uint32_t kCrc32cModulus = 0x82f63b78;
constexpr uint32_t kOne = 1U << 31;

constexpr uint32_t times_power(uint32_t value, size_t exponent, uint32_t modulus) {
  for (; exponent > 0; --exponent) value = value >> 1 ^ ((value & 1) != 0 ? modulus : 0);
  return value;
}

// The factor with which the processor's product moves a word so many bytes on.
template <uint32_t modulus, size_t bytes>
constexpr int64_t kMover = times_power(kOne, 8 * bytes - 33, modulus);

constexpr auto kCrc32OfByte = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) table[byte] = times_power(byte, 8, kCrc32Modulus);
  return table;
}();

// x^95 divided by the modulus, whose 64 terms are the bits that leave a remainder as it is multiplied by x.
constexpr uint64_t kCrc32Reciprocal = [] {
  uint64_t quotient = 0;
  for (size_t i = 0; i < 64; ++i) quotient |= uint64_t{times_power(1, i, kCrc32Modulus) & 1} << i;
  return quotient;
}();

uint32_t crc32_after_byte(uint32_t remainder, uint8_t byte) {
  return remainder >> 8 ^ kCrc32OfByte[(remainder ^ byte) & UINT8_MAX];
}

// Barrett's division.
[[gnu::target("pclmul,sse4.1")]] uint32_t crc32_after_word(uint32_t remainder, uint64_t word) {
  const __m128i factors = _mm_set_epi64x(int64_t{kCrc32Modulus} << 1 | 1, static_cast<int64_t>(kCrc32Reciprocal));
  __m128i quotient = _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<int64_t>(word ^ remainder)), factors, 0x00);
  return _mm_extract_epi32(_mm_clmulepi64_si128(quotient, factors, 0x10), 2);
}

// Sixteen bytes that have the same effect on a CRC as `value` has, if they stand `distance` bytes later.
template <size_t distance, uint32_t modulus = kCrc32Modulus>
[[gnu::target("pclmul,sse4.1"), gnu::always_inline]] inline __m128i fold(__m128i value) {
  const __m128i factors = _mm_set_epi64x(kMover<modulus, distance>, kMover<modulus, distance + 8>);
  return _mm_clmulepi64_si128(value, factors, 0x00) ^ _mm_clmulepi64_si128(value, factors, 0x11);
}

template <size_t distance, uint32_t modulus = kCrc32Modulus>
[[gnu::target("vpclmulqdq,avx2"), gnu::always_inline]] inline __m256i fold(__m256i pair) {
  const __m256i factors =
      _mm256_broadcastsi128_si256(_mm_set_epi64x(kMover<modulus, distance>, kMover<modulus, distance + 8>));
  return _mm256_clmulepi64_epi128(pair, factors, 0x00) ^ _mm256_clmulepi64_epi128(pair, factors, 0x11);
}

// Each of these two adds `sum` to the first bytes, takes all the whole rows of four vectors, and folds them into the
// last sixteen bytes that it took. There is at least one row.
constexpr size_t kLanes = 4;

[[gnu::target("pclmul,sse4.1")]] __m128i fold_rows(__m128i sum, Bytes& bytes) {
  constexpr size_t kLane = sizeof(__m128i);
  const uint8_t* at = bytes.data();
  __m128i lanes[kLanes] = {load_vector(at) ^ sum, load_vector(at + kLane), load_vector(at + 2 * kLane),
                           load_vector(at + 3 * kLane)};
  bytes = bytes.last(bytes.size() % sizeof lanes);
  for (const uint8_t* end = bytes.data(); (at += sizeof lanes) != end;) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = fold<sizeof lanes>(lanes[i]) ^ load_vector(at + i * kLane);
  }
  return fold<3 * kLane>(lanes[0]) ^ fold<2 * kLane>(lanes[1]) ^ fold<kLane>(lanes[2]) ^ lanes[3];
}

template <uint32_t modulus>
[[gnu::target("pclmul,vpclmulqdq,avx2"), gnu::always_inline]] inline __m128i fold_lanes(const __m256i* lanes) {
  constexpr size_t kLane = sizeof(__m256i);
  __m256i last = fold<3 * kLane, modulus>(lanes[0]) ^ fold<2 * kLane, modulus>(lanes[1]) ^
                 fold<kLane, modulus>(lanes[2]) ^ lanes[3];
  return fold<sizeof(__m128i), modulus>(_mm256_castsi256_si128(last)) ^ _mm256_extracti128_si256(last, 1);
}

[[gnu::target("pclmul,vpclmulqdq,avx2")]] __m128i fold_wide_rows(__m128i sum, Bytes& bytes) {
  constexpr size_t kLane = sizeof(__m256i);
  const uint8_t* at = bytes.data();
  __m256i lanes[kLanes] = {load_wide(at) ^ _mm256_set_m128i(__m128i{}, sum), load_wide(at + kLane),
                           load_wide(at + 2 * kLane), load_wide(at + 3 * kLane)};
  bytes = bytes.last(bytes.size() % sizeof lanes);
  for (const uint8_t* end = bytes.data(); (at += sizeof lanes) != end;) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = fold<sizeof lanes>(lanes[i]) ^ load_wide(at + i * kLane);
  }
  return fold_lanes<kCrc32Modulus>(lanes);
}

[[gnu::target("pclmul,sse4.1")]] uint32_t crc32(uint32_t crc, Bytes bytes) {
  constexpr size_t kLane = sizeof(__m128i);
  uint32_t remainder = ~crc;
  if (bytes.size() >= kLane) {
    __m128i sum = _mm_cvtsi32_si128(static_cast<int>(remainder));
    if (bytes.size() >= 2 * kLanes * sizeof(__m256i) && processor_has(feature::kWideCarryless)) {
      sum = fold_wide_rows(sum, bytes);
    } else if (bytes.size() >= kLanes * kLane) {
      sum = fold_rows(sum, bytes);
    } else {
      sum ^= load_vector(bytes.data());
      bytes = bytes.subspan(kLane);
    }
    for (; bytes.size() >= kLane; bytes = bytes.subspan(kLane)) sum = fold<kLane>(sum) ^ load_vector(bytes.data());
    remainder = crc32_after_word(crc32_after_word(0, sum[0]), sum[1]);
  }
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) remainder = crc32_after_word(remainder, load_word(bytes.data()));
  for (uint8_t byte : bytes) remainder = crc32_after_byte(remainder, byte);
  return ~remainder;
}

int32_t crc32_of_byte(uint32_t crc, int32_t byte) {
  return static_cast<int32_t>(~crc32_after_byte(~crc, static_cast<uint8_t>(byte)));
}

// The remainders of three stripes in a row.
template <size_t stripe>
struct Stripes {
  uint64_t first = 0;
  uint64_t second = 0;
  uint64_t third = 0;

  // The instruction takes three cycles, and one can start in each.
  [[gnu::target("sse4.2"), gnu::always_inline]] void take_words(const uint8_t* at) {
    first = _mm_crc32_u64(first, load_word(at));
    second = _mm_crc32_u64(second, load_word(at + stripe));
    third = _mm_crc32_u64(third, load_word(at + 2 * stripe));
  }

  // `before` is the remainder of what comes before them all.
  [[gnu::target("pclmul,sse4.2"), gnu::always_inline]] uint32_t joined(uint64_t before) const {
    const __m128i factors = _mm_set_epi64x(kMover<kCrc32cModulus, stripe>, kMover<kCrc32cModulus, 2 * stripe>);
    __m128i both = _mm_set_epi64x(static_cast<int64_t>(second), static_cast<int64_t>(first));
    __m128i earliest = _mm_set_epi64x(kMover<kCrc32cModulus, 3 * stripe>, static_cast<int64_t>(before));
    __m128i moved = _mm_clmulepi64_si128(both, factors, 0x00) ^ _mm_clmulepi64_si128(both, factors, 0x11) ^
                    _mm_clmulepi64_si128(earliest, earliest, 0x01);
    // Read as a word of 64 bits, a product lacks x^32, which the instruction gives it.
    return static_cast<uint32_t>(third ^ _mm_crc32_u64(0, moved[0]));
  }
};

template <size_t stripe>
[[gnu::target("pclmul,sse4.2")]] uint32_t crc32c_of_stripes(uint32_t remainder, Bytes& bytes) {
  for (; bytes.size() >= 3 * stripe; bytes = bytes.subspan(3 * stripe)) {
    Stripes<stripe> stripes;
#pragma GCC unroll 4
    for (size_t at = 0; at < stripe; at += 8) stripes.take_words(&bytes[at]);
    remainder = stripes.joined(remainder);
  }
  return remainder;
}

// The multiplier and the instruction are separate units, which are about as fast. So rows are folded while the stripes
// after them are taken.
constexpr size_t kRows = 24;
constexpr size_t kWordsPerRow = 5;
constexpr size_t kRowsBytes = kRows * kLanes * sizeof(__m256i);
constexpr size_t kStripeOfRows = kRows * kWordsPerRow * 8;
constexpr size_t kBlockBytes = kRowsBytes + 3 * kStripeOfRows;

[[gnu::target("pclmul,vpclmulqdq,avx2")]] uint32_t crc32c_of_block(uint32_t remainder, const uint8_t* rows) {
  __m256i lanes[kLanes];
  Stripes<kStripeOfRows> stripes;
  const uint8_t* words = rows + kRowsBytes;
#pragma GCC unroll 4
  for (size_t i = 0; i < kLanes; ++i) lanes[i] = load_wide(rows + i * sizeof(__m256i));
  lanes[0] ^= _mm256_set_epi64x(0, 0, 0, remainder);
  for (size_t row = 1;; ++row) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kWordsPerRow; ++i, words += 8) stripes.take_words(words);
    if (row == kRows) break;
    rows += sizeof lanes;
#pragma GCC unroll 4
    for (size_t i = 0; i < kLanes; ++i) {
      lanes[i] = fold<sizeof lanes, kCrc32cModulus>(lanes[i]) ^ load_wide(rows + i * sizeof(__m256i));
    }
  }
  __m128i sum = fold_lanes<kCrc32cModulus>(lanes);
  return stripes.joined(_mm_crc32_u64(_mm_crc32_u64(0, sum[0]), sum[1]));
}

// The library keeps this one's remainder as it is, and not inverted.
[[gnu::target("pclmul,sse4.2")]] uint32_t crc32c(uint32_t remainder, Bytes bytes) {
  for (; bytes.size() >= kBlockBytes && processor_has(feature::kWideCarryless); bytes = bytes.subspan(kBlockBytes)) {
    remainder = crc32c_of_block(remainder, bytes.data());
  }
  remainder = crc32c_of_stripes<2048>(remainder, bytes);
  remainder = crc32c_of_stripes<256>(remainder, bytes);
  remainder = crc32c_of_stripes<64>(remainder, bytes);
  for (; bytes.size() >= 8; bytes = bytes.subspan(8))
    remainder = static_cast<uint32_t>(_mm_crc32_u64(remainder, load_word(bytes.data())));
  for (uint8_t byte : bytes) remainder = _mm_crc32_u8(remainder, byte);
  return remainder;
}

constexpr uint32_t kAdlerModulus = 65521;

uint32_t adler_from(uint64_t sum, uint64_t sum_of_sums) {
  return static_cast<uint32_t>(sum_of_sums % kAdlerModulus << 16 | sum % kAdlerModulus);
}

// A piece is too short for any of these sums to overflow.
[[gnu::target("avx2")]] uint32_t adler32(uint32_t adler, Bytes bytes) {
  constexpr size_t kRow = sizeof(__m256i);
  static_assert(kPieceBytes / kRow * 4 * kRow * UINT8_MAX <= UINT32_MAX);
  uint64_t sum = adler & UINT16_MAX;
  uint64_t sum_of_sums = adler >> 16;
  size_t at = 0;
  if (bytes.size() >= kRow) {
    // How many of its row's sums each byte is in.
    const __m256i weights =
        _mm256_set_epi64x(0x0102030405060708, 0x090a0b0c0d0e0f10, 0x1112131415161718, 0x191a1b1c1d1e1f20);
    __m256i sums{};
    __m256i before_rows{};
    __m256i within_rows{};
#pragma GCC unroll 2
    for (; at + kRow <= bytes.size(); at += kRow) {
      __m256i row = load_wide(&bytes[at]);
      before_rows += sums;
      sums += _mm256_sad_epu8(row, __m256i{});
      within_rows =
          _mm256_add_epi32(within_rows, _mm256_madd_epi16(_mm256_maddubs_epi16(row, weights), _mm256_set1_epi16(1)));
    }
    __m256i all = _mm256_slli_epi64(before_rows, 5) + _mm256_srli_epi64(within_rows, 32) +
                  (within_rows & _mm256_set1_epi64x(UINT32_MAX));
    sum_of_sums += sum * at + all[0] + all[1] + all[2] + all[3];
    sum += sums[0] + sums[1] + sums[2] + sums[3];
  }
  for (; at < bytes.size(); ++at) sum_of_sums += sum += bytes[at];
  return adler_from(sum, sum_of_sums);
}

int32_t adler32_of_byte(uint32_t adler, int32_t byte) {
  uint32_t sum = (adler & UINT16_MAX) + (byte & UINT8_MAX);
  return static_cast<int32_t>(adler_from(sum, (adler >> 16) + sum));
}

using Update = uint32_t (*)(uint32_t, Bytes);

template <Update update>
int32_t next_piece(Pieces& pieces, int32_t first, Bytes bytes) {
  auto value = static_cast<uint32_t>(pieces.done == 0 ? first : pieces.carry);
  pieces.carry = update(value, pieces.next(bytes));
  return static_cast<int32_t>(pieces.carry);
}

template <Update update>
int32_t of_array(Pieces& pieces, int32_t value, Array* array, int32_t from, int32_t count) {
  return next_piece<update>(pieces, value, within<uint8_t>(array, from, count));
}

template <Update update>
int32_t of_buffer(Pieces& pieces, int32_t value, int64_t address, int32_t from, int32_t count) {
  return next_piece<update>(pieces, value,
                            {reinterpret_cast<uint8_t*>(address + from), static_cast<size_t>(std::max(count, 0))});
}

// CRC32C's methods take the end in place of the count.
template <auto of_count, typename Where>
int32_t up_to(Pieces& pieces, int32_t value, Where where, int32_t from, int32_t end) {
  return of_count(pieces, value, where, from, end - from);
}

constexpr Features kForCrc32 = feature::kCarryless | feature::kSse41;
constexpr BuiltinMethod kCrc32Methods[] = {
    kernel<crc32_of_byte, Touch::kNothing>("update", "(II)I"),
    kernel<of_array<crc32>, Touch::kReads, Type::kByte>("updateBytes0").needing(kForCrc32),
    kernel<of_buffer<crc32>, Touch::kReads>("updateByteBuffer0").needing(kForCrc32),
};
const BuiltinTable kCrc32(jdk::crc32, kCrc32Methods);

constexpr Features kForCrc32c = kForCrc32 | feature::kSse42;
constexpr BuiltinMethod kCrc32cMethods[] = {
    kernel<up_to<of_array<crc32c>, Array*>, Touch::kReads, Type::kByte>("updateBytes").needing(kForCrc32c),
    kernel<up_to<of_buffer<crc32c>, int64_t>, Touch::kReads>("updateDirectByteBuffer").needing(kForCrc32c),
};
const BuiltinTable kCrc32c(jdk::crc32c, kCrc32cMethods);

constexpr BuiltinMethod kAdlerMethods[] = {
    kernel<adler32_of_byte, Touch::kNothing>("update", "(II)I"),
    kernel<of_array<adler32>, Touch::kReads, Type::kByte>("updateBytes").needing(feature::kAvx2),
    kernel<of_buffer<adler32>, Touch::kReads>("updateByteBuffer").needing(feature::kAvx2),
};
const BuiltinTable kAdler(jdk::adler32, kAdlerMethods);

}  // namespace
}  // namespace demi
