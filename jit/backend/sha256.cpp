// SHA-256 with the processor's own instructions.
#include <immintrin.h>

#include "jit/backend/processor.h"
#include "jit/ir/target.h"
#include "runtime/objects/object.h"

namespace demi::jit {
namespace {

// FIPS 180-4, 6.2.2, four rounds at a time. The instructions keep the state as the words ABEF and CDGH.
[[gnu::target("sha,sse4.1")]] void compress_sha256(Array* state, Array* constants, Array* bytes, int32_t offset) {
  // As a template argument, __m128i_u would lose its attribute, and demand alignment.
  auto* words = reinterpret_cast<__m128i_u*>(state->data<char>());
  const auto* addends = reinterpret_cast<__m128i_u*>(constants->data<char>());
  const auto* block = reinterpret_cast<__m128i_u*>(bytes->data<char>() + offset);
  __m128i cdab = _mm_shuffle_epi32(_mm_loadu_si128(words), 0xb1);
  __m128i efgh = _mm_shuffle_epi32(_mm_loadu_si128(words + 1), 0x1b);
  const __m128i first_abef = _mm_alignr_epi8(cdab, efgh, 8);
  const __m128i first_cdgh = _mm_blend_epi16(efgh, cdab, 0xf0);
  const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
  __m128i abef = first_abef;
  __m128i cdgh = first_cdgh;
  __m128i schedule[4];
#pragma GCC unroll 16
  for (int step = 0; step < 16; ++step) {
    __m128i& next = schedule[step % 4];
    if (step < 4) {
      next = _mm_shuffle_epi8(_mm_loadu_si128(block + step), big_endian);
    } else {
      __m128i last = schedule[(step + 3) % 4];
      next = _mm_sha256msg1_epu32(next, schedule[(step + 1) % 4]);
      next = _mm_sha256msg2_epu32(_mm_add_epi32(next, _mm_alignr_epi8(last, schedule[(step + 2) % 4], 4)), last);
    }
    __m128i input = _mm_add_epi32(next, _mm_loadu_si128(addends + step));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(input, 0x0e));
  }
  __m128i feba = _mm_shuffle_epi32(_mm_add_epi32(abef, first_abef), 0x1b);
  __m128i dchg = _mm_shuffle_epi32(_mm_add_epi32(cdgh, first_cdgh), 0xb1);
  _mm_storeu_si128(words, _mm_blend_epi16(feba, dchg, 0xf0));
  _mm_storeu_si128(words + 1, _mm_alignr_epi8(dchg, feba, 8));
}

}  // namespace

Sha256Step sha256_step() { return processor().has_sha ? compress_sha256 : nullptr; }

}  // namespace demi::jit
