// Vectors in the memory of arrays, which promise no alignment.
#pragma once

#include <immintrin.h>

namespace demi {

inline __m128i load_vector(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }
inline void store_vector(void* to, __m128i value) { _mm_storeu_si128(static_cast<__m128i*>(to), value); }

[[gnu::target("avx2")]] inline __m256i load_wide(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
[[gnu::target("avx2")]] inline void store_wide(void* to, __m256i value) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), value);
}

[[gnu::target("ssse3")]] inline __m128i reverse_bytes(__m128i value) {
  return _mm_shuffle_epi8(value, _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f));
}

[[gnu::target("avx2")]] inline __m256i reverse_bytes_of_halves(__m256i value) {
  return _mm256_shuffle_epi8(
      value, _mm256_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f, 0x0001020304050607, 0x08090a0b0c0d0e0f));
}

[[gnu::target("ssse3")]] inline __m128i reverse_bytes_of_ints(__m128i value) {
  return _mm_shuffle_epi8(value, _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
}

inline __m128i swap_halves(__m128i value) { return _mm_shuffle_epi32(value, 0x4e); }

[[gnu::target("avx2")]] inline __m128i xor_of_halves(__m256i value) {
  return _mm256_castsi256_si128(value) ^ _mm256_extracti128_si256(value, 1);
}

}  // namespace demi
