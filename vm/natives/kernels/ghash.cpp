// GHASH (SP 800-38D), which authenticates GCM. No branch and no address depends on the key or the data.
//
// With the bytes of each block reversed and the key multiplied by x, GHASH is POLYVAL (RFC 8452, appendix A), whose
// bits are in the processor's order. There the product of a and b is a b / x^128, modulo x^128 + x^127 + x^126 + x^121
// + 1.
#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/vectors.h"

namespace demi {
namespace {

constexpr size_t kBlock = 16;
// So many blocks are each multiplied by a power of the key, and their sum is reduced once.
constexpr size_t kBatch = 8;
// The modulus's terms from x^64 to x^127.
constexpr uint64_t kModulusHigh = 0xc200000000000000;

// A sum of products that is not yet reduced, in Karatsuba's three parts.
struct Products {
  __m128i low{};
  __m128i crossed{};
  __m128i high{};

  [[gnu::target("pclmul,sse4.1"), gnu::always_inline]] void add(__m128i a, __m128i b) {
    low ^= _mm_clmulepi64_si128(a, b, 0x00);
    high ^= _mm_clmulepi64_si128(a, b, 0x11);
    crossed ^= _mm_clmulepi64_si128(a ^ swap_halves(a), b ^ swap_halves(b), 0x00);
  }

  // Montgomery's reduction: twice, adds the multiple of the modulus that clears the lowest 64 terms, and drops them.
  [[gnu::target("pclmul,sse4.1"), gnu::always_inline]] __m128i reduce() const {
    const __m128i modulus = _mm_cvtsi64_si128(static_cast<int64_t>(kModulusHigh));
    __m128i middle = crossed ^ low ^ high;
    middle ^= swap_halves(low) ^ _mm_clmulepi64_si128(low, modulus, 0x00);
    return high ^ swap_halves(middle) ^ _mm_clmulepi64_si128(middle, modulus, 0x00);
  }
};

[[gnu::target("pclmul,sse4.1"), gnu::always_inline]] inline __m128i multiply(__m128i a, __m128i b) {
  Products products;
  products.add(a, b);
  return products.reduce();
}

__m128i times_x(uint64_t high, uint64_t low) {
  uint64_t overflow = high >> 63;
  return _mm_set_epi64x(static_cast<int64_t>((high << 1 | low >> 63) ^ (kModulusHigh & -overflow)),
                        static_cast<int64_t>(low << 1 | overflow));
}

// Whole batches, with two blocks in each vector.
[[gnu::target("pclmul,vpclmulqdq,avx2")]] __m128i absorb_wide(__m128i hash, const __m128i (&powers)[kBatch],
                                                              const uint8_t* block, size_t batches) {
  for (; batches > 0; --batches, block += kBatch * kBlock) {
    __m256i low{};
    __m256i crossed{};
    __m256i high{};
#pragma GCC unroll 4
    for (size_t i = 0; i < kBatch; i += 2) {
      __m256i a = reverse_bytes_of_halves(load_wide(block + (kBatch - 2 - i) * kBlock));
      if (i == kBatch - 2) a ^= _mm256_set_m128i(__m128i{}, hash);
      __m256i b = _mm256_set_m128i(powers[i], powers[i + 1]);
      low ^= _mm256_clmulepi64_epi128(a, b, 0x00);
      high ^= _mm256_clmulepi64_epi128(a, b, 0x11);
      crossed ^= _mm256_clmulepi64_epi128(a ^ _mm256_srli_si256(a, 8), b ^ _mm256_srli_si256(b, 8), 0x00);
    }
    hash = Products{xor_of_halves(low), xor_of_halves(crossed), xor_of_halves(high)}.reduce();
  }
  return hash;
}

[[gnu::target("pclmul,sse4.1")]] __m128i absorb(__m128i hash, __m128i key, const uint8_t* block, size_t count) {
  if (count >= kBatch) {
    // Of i + 1.
    __m128i powers[kBatch] = {key};
#pragma GCC unroll 8
    for (size_t i = 1; i < kBatch; ++i) powers[i] = multiply(powers[i / 2], powers[(i - 1) / 2]);
    if (count >= 2 * kBatch && processor_has(feature::kWideCarryless)) {
      hash = absorb_wide(hash, powers, block, count / kBatch);
      block += count / kBatch * kBatch * kBlock;
      count %= kBatch;
    }
    for (; count >= kBatch; count -= kBatch, block += kBatch * kBlock) {
      Products products;
      // The first block comes last, since only it must wait for the batch before.
#pragma GCC unroll 8
      for (size_t i = 0; i < kBatch; ++i) {
        __m128i value = reverse_bytes(load_vector(block + (kBatch - 1 - i) * kBlock));
        products.add(i == kBatch - 1 ? value ^ hash : value, powers[i]);
      }
      hash = products.reduce();
    }
  }
  for (; count > 0; --count, block += kBlock) hash = multiply(hash ^ reverse_bytes(load_vector(block)), key);
  return hash;
}

// The state and the key are two longs each, the more significant first.
int32_t process_blocks(Pieces& pieces, Array* data, int32_t from, int32_t count, Array* state, Array* key) {
  if (!holds(data, from, int64_t{count} * int64_t{kBlock}) || !holds(state, 0, 2) || !holds(key, 0, 2))
    return kUnfinished;
  Pieces::Piece piece = pieces.next(count, kBlock);
  __m128i hash = absorb(swap_halves(load_vector(state->data<uint64_t>())),
                        times_x(key->data<uint64_t>()[0], key->data<uint64_t>()[1]),
                        data->data<uint8_t>() + from + piece.begin * kBlock, piece.size());
  store_vector(state->data<uint64_t>(), swap_halves(hash));
  return 0;
}

constexpr BuiltinMethod kMethods[] = {
    shortcut<process_blocks>("processBlocks", "([BII[J[J)V").needing(feature::kCarryless | feature::kSse41)};
const BuiltinTable kTable(jdk::ghash, kMethods);

}  // namespace
}  // namespace demi
