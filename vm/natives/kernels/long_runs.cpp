#include "vm/natives/kernels/long_runs.h"

#include <immintrin.h>

namespace demi {
namespace {

constexpr size_t kStep = sizeof(__m256i);

[[gnu::target("avx2")]] __m256i load(const uint8_t* unaligned) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(unaligned));
}

[[gnu::target("avx2")]] __m256i matches(const uint8_t* bytes, uint8_t wanted) {
  return _mm256_cmpeq_epi8(load(bytes), _mm256_set1_epi8(static_cast<char>(wanted)));
}

}  // namespace

[[gnu::target("avx2")]] size_t skip_equal(const uint8_t* left, const uint8_t* right, size_t at, size_t size) {
  while (at + kStep <= size && _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(left + at), load(right + at))) == -1)
    at += kStep;
  return at;
}

[[gnu::target("avx2")]] size_t skip_ascii(const uint8_t* bytes, size_t at, size_t size) {
  while (at + kStep <= size && _mm256_movemask_epi8(load(bytes + at)) == 0) at += kStep;
  return at;
}

[[gnu::target("avx2")]] size_t skip_without_pair(const uint8_t* bytes, size_t at, size_t size, uint8_t first,
                                                 uint8_t last, size_t distance) {
  while (at + kStep <= size &&
         _mm256_testz_si256(matches(bytes + at, first), matches(bytes + at + distance, last)) != 0)
    at += kStep;
  return at;
}

}  // namespace demi
