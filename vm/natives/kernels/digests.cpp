// MD5 (RFC 1321), and SHA-1, SHA-256 and SHA-512 (FIPS 180-4) with their shorter kin. Each `compress` takes whole
// blocks into the state of one of the library's objects. The rounds are unrolled, so the arrays that they index become
// registers.
#include <array>
#include <bit>
#include <utility>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/vectors.h"

namespace demi {
namespace {

template <typename Word>
Word* words_of(Object* array) {
  return as_array(array)->data<Word>();
}

// Keeps the compiler from reordering a sum, so that what is ready early is added first.
template <typename Word>
[[gnu::always_inline]] inline Word settled(Word value) {
  asm("" : "+r"(value));
  return value;
}

struct Md5 {
  static constexpr size_t kBlock = 64;
  static constexpr Features kNeeded = 0;

  // The first 32 bits of |sin(i + 1)|.
  static constexpr auto kAddends = [] {
    constexpr long double kCosineOfOne = 0.540302305868139717400936607L;
    long double before = 0;
    long double sine = 0.841470984807896506652502322L;
    std::array<uint32_t, 64> addends{};
    for (uint32_t& addend : addends) {
      addend = static_cast<uint32_t>((sine < 0 ? -sine : sine) * 0x1p32L);
      before = std::exchange(sine, 2 * kCosineOfOne * sine - before);
    }
    return addends;
  }();
  // By round. Its step i takes the word first + i * stride.
  static constexpr int kFirstWord[] = {0, 1, 5, 0};
  static constexpr int kStride[] = {1, 5, 3, 7};
  static constexpr int kRotations[][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

  static void compress(Object* digest, const uint8_t* block, size_t count) {
    auto* state = words_of<uint32_t>(jdk::md5.state.get(digest));
    for (; count > 0; --count, block += kBlock) {
      uint32_t a = state[0];
      uint32_t b = state[1];
      uint32_t c = state[2];
      uint32_t d = state[3];
#pragma GCC unroll 64
      for (int step = 0; step < 64; ++step) {
        int round = step / 16;
        uint32_t word = 0;
        std::memcpy(&word, block + (kFirstWord[round] + step * kStride[round]) % 16 * sizeof word, sizeof word);
        // Only b is late, so each function uses it as late as it can.
        uint32_t sum = settled(a + word + kAddends[step] + (round == 1 ? c & ~d : 0));
        sum += round == 0 ? d ^ (b & (c ^ d)) : round == 1 ? b & d : round == 2 ? b ^ settled(c ^ d) : c ^ (b | ~d);
        a = std::exchange(d, std::exchange(c, std::exchange(b, b + std::rotl(sum, kRotations[round][step % 4]))));
      }
      state[0] += a;
      state[1] += b;
      state[2] += c;
      state[3] += d;
    }
  }
};

// Four rounds to a step. The instructions keep the first word of each four in the highest lane.
struct Sha1 {
  static constexpr size_t kBlock = 64;
  static constexpr Features kNeeded = feature::kSha | feature::kSse41;

  [[gnu::target("sha,sse4.1")]] static void compress(Object* digest, const uint8_t* block, size_t count) {
    auto* state = words_of<int32_t>(jdk::sha.state.get(digest));
    __m128i abcd = _mm_shuffle_epi32(load_vector(state), 0x1b);
    __m128i e = _mm_set_epi32(state[4], 0, 0, 0);
    for (; count > 0; --count, block += kBlock) {
      const __m128i first_abcd = abcd;
      __m128i before = abcd;
      __m128i schedule[4];
#pragma GCC unroll 20
      for (size_t step = 0; step < 20; ++step) {
        __m128i& next = schedule[step % 4];
        if (step < 4) {
          next = reverse_bytes(load_vector(block + step * sizeof next));
        } else {
          next = _mm_sha1msg1_epu32(next, schedule[(step + 1) % 4]) ^ schedule[(step + 2) % 4];
          next = _mm_sha1msg2_epu32(next, schedule[(step + 3) % 4]);
        }
        // Four rounds turn a into e.
        __m128i input = step == 0 ? _mm_add_epi32(e, next) : _mm_sha1nexte_epu32(before, next);
        before = abcd;
        abcd = step < 5    ? _mm_sha1rnds4_epu32(abcd, input, 0)
               : step < 10 ? _mm_sha1rnds4_epu32(abcd, input, 1)
               : step < 15 ? _mm_sha1rnds4_epu32(abcd, input, 2)
                           : _mm_sha1rnds4_epu32(abcd, input, 3);
      }
      e = _mm_sha1nexte_epu32(before, e);
      abcd = _mm_add_epi32(abcd, first_abcd);
    }
    store_vector(state, _mm_shuffle_epi32(abcd, 0x1b));
    state[4] = _mm_extract_epi32(e, 3);
  }
};

// Four rounds to a step. The instructions keep the state as the words ABEF and CDGH.
struct Sha256 {
  static constexpr size_t kBlock = 64;
  static constexpr Features kNeeded = feature::kSha | feature::kSse41;

  [[gnu::target("sha,sse4.1")]] static void compress(Object* digest, const uint8_t* block, size_t count) {
    auto* state = words_of<uint32_t>(jdk::sha2.state.get(digest));
    const auto* addends = words_of<uint32_t>(jdk::sha2.round_constants.get(jdk::sha2.get().mirror));
    __m128i cdab = _mm_shuffle_epi32(load_vector(state), 0xb1);
    __m128i efgh = _mm_shuffle_epi32(load_vector(state + 4), 0x1b);
    __m128i abef = _mm_alignr_epi8(cdab, efgh, 8);
    __m128i cdgh = _mm_blend_epi16(efgh, cdab, 0xf0);
    for (; count > 0; --count, block += kBlock) {
      const __m128i first_abef = abef;
      const __m128i first_cdgh = cdgh;
      __m128i schedule[4];
#pragma GCC unroll 16
      for (size_t step = 0; step < 16; ++step) {
        __m128i& next = schedule[step % 4];
        if (step < 4) {
          next = reverse_bytes_of_ints(load_vector(block + step * sizeof next));
        } else {
          __m128i last = schedule[(step + 3) % 4];
          next = _mm_sha256msg1_epu32(next, schedule[(step + 1) % 4]);
          next = _mm_sha256msg2_epu32(_mm_add_epi32(next, _mm_alignr_epi8(last, schedule[(step + 2) % 4], 4)), last);
        }
        __m128i input = _mm_add_epi32(next, load_vector(addends + 4 * step));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(input, 0x0e));
      }
      abef = _mm_add_epi32(abef, first_abef);
      cdgh = _mm_add_epi32(cdgh, first_cdgh);
    }
    __m128i feba = _mm_shuffle_epi32(abef, 0x1b);
    __m128i dchg = _mm_shuffle_epi32(cdgh, 0xb1);
    store_vector(state, _mm_blend_epi16(feba, dchg, 0xf0));
    store_vector(state + 4, _mm_alignr_epi8(dchg, feba, 8));
  }
};

// The rounds are in ordinary registers, while the vector unit works out the schedule sixteen rounds ahead of them.
struct Sha512 {
  static constexpr size_t kBlock = 128;
  static constexpr Features kNeeded = feature::kAvx2 | feature::kBmi2;
  static constexpr size_t kRounds = 80;

  // The standard's two small sigmas.
  template <int first, int second, int shift>
  [[gnu::always_inline]] static __m128i mix(__m128i pair) {
    return _mm_srli_epi64(pair, first) ^ _mm_slli_epi64(pair, 64 - first) ^ _mm_srli_epi64(pair, second) ^
           _mm_slli_epi64(pair, 64 - second) ^ _mm_srli_epi64(pair, shift);
  }

  // The words stay in their places, and the letters move.
  [[gnu::always_inline]] static void round(uint64_t (&words)[8], size_t number, uint64_t input) {
    uint64_t a = words[(0 - number) % 8];
    uint64_t b = words[(1 - number) % 8];
    uint64_t c = words[(2 - number) % 8];
    uint64_t& d = words[(3 - number) % 8];
    uint64_t e = words[(4 - number) % 8];
    uint64_t f = words[(5 - number) % 8];
    uint64_t g = words[(6 - number) % 8];
    uint64_t& h = words[(7 - number) % 8];
    h = settled(settled(h + input) + (g ^ (e & (f ^ g)))) + (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
    d += h;
    h = settled(h + (b ^ ((a ^ b) & (b ^ c)))) + (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39));
  }

  [[gnu::target("avx2,bmi2")]] static void compress(Object* digest, const uint8_t* block, size_t count) {
    auto* state = words_of<uint64_t>(jdk::sha5.state.get(digest));
    const auto* addends = words_of<uint64_t>(jdk::sha5.round_constants.get(jdk::sha5.get().mirror));
    for (; count > 0; --count, block += kBlock) {
      uint64_t words[8];
      __m128i pairs[8];
      uint64_t inputs[kRounds];
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; ++i) {
        words[i] = state[i];
        pairs[i] = swap_halves(reverse_bytes(load_vector(block + i * sizeof(__m128i))));
        store_vector(inputs + 2 * i, _mm_add_epi64(pairs[i], load_vector(addends + 2 * i)));
      }
      for (size_t done = 0; done < kRounds - 16; done += 16) {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; ++i) {
          __m128i& next = pairs[i];
          next = _mm_add_epi64(next, mix<1, 8, 7>(_mm_alignr_epi8(pairs[(i + 1) % 8], next, 8)));
          next = _mm_add_epi64(next, _mm_alignr_epi8(pairs[(i + 5) % 8], pairs[(i + 4) % 8], 8));
          next = _mm_add_epi64(next, mix<19, 61, 6>(pairs[(i + 7) % 8]));
          size_t at = done + 2 * i;
          store_vector(inputs + at + 16, _mm_add_epi64(next, load_vector(addends + at + 16)));
          round(words, 2 * i, inputs[at]);
          round(words, 2 * i + 1, inputs[at + 1]);
        }
      }
#pragma GCC unroll 16
      for (size_t i = kRounds - 16; i < kRounds; ++i) round(words, i, inputs[i]);
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; ++i) state[i] += words[i];
    }
  }
};

// Takes each block that starts at `last` or before, and returns where the next one starts.
template <typename Digest>
int32_t compress_blocks(Pieces& pieces, Object* digest, Array* bytes, int32_t from, int32_t last) {
  constexpr int64_t kBlock = Digest::kBlock;
  int64_t count = from <= last ? (int64_t{last} - from) / kBlock + 1 : 0;
  if (!processor_has(Digest::kNeeded) || !holds(bytes, from, count * kBlock)) return kUnfinished;
  Pieces::Piece piece = pieces.next(count, kBlock);
  Digest::compress(digest, bytes->data<uint8_t>() + from + piece.begin * kBlock, piece.size());
  return static_cast<int32_t>(from + count * kBlock);
}

template <typename Digest>
int32_t compress_block(Pieces& pieces, Object* digest, Array* bytes, int32_t from) {
  return compress_blocks<Digest>(pieces, digest, bytes, from, from);
}

// All the library's digests share this method.
int32_t compress_for_any(Pieces& pieces, Object* digest, Array* bytes, int32_t from, int32_t last) {
  const Class& klass = *digest->klass;
  if (jdk::sha2.is(*klass.super)) return compress_blocks<Sha256>(pieces, digest, bytes, from, last);
  if (jdk::sha5.is(*klass.super)) return compress_blocks<Sha512>(pieces, digest, bytes, from, last);
  if (jdk::sha.is(klass)) return compress_blocks<Sha1>(pieces, digest, bytes, from, last);
  if (jdk::md5.is(klass)) return compress_blocks<Md5>(pieces, digest, bytes, from, last);
  return kUnfinished;
}

template <typename Digest>
constexpr std::array kMethodsOf{shortcut<compress_block<Digest>>("implCompress0", "([BI)V").needing(Digest::kNeeded)};
const BuiltinTable kMd5(jdk::md5, kMethodsOf<Md5>);
const BuiltinTable kSha1(jdk::sha, kMethodsOf<Sha1>);
const BuiltinTable kSha256(jdk::sha2, kMethodsOf<Sha256>);
const BuiltinTable kSha512(jdk::sha5, kMethodsOf<Sha512>);

constexpr BuiltinMethod kBaseMethods[] = {shortcut<compress_for_any>("implCompressMultiBlock0", "([BII)I")};
const BuiltinTable kBase(jdk::digest_base, kBaseMethods);

}  // namespace
}  // namespace demi
