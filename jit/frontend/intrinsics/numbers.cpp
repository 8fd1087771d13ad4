// Big numbers and digests: the loops that cannot be kernels for both tiers, since one allocates and one needs a recent
// processor.
#include <immintrin.h>

#include "jit/backend/processor.h"
#include "jit/frontend/intrinsics.h"
#include "vm/loader/loader.h"
#include "vm/natives/kernels/big_integer.h"

namespace demi::jit {
namespace {

// A long product is left to the method, which lets the world stop.
template <typename MakeProduct>
Node* multiply_into(const IntrinsicCall& call, Node& y, Node& y_length, MakeProduct make_product) {
  Builder& b = call.builder;
  auto widen = [&](Node& length) { return &b.add(Op::kConvert, Type::kLong, {&length}); };
  Node& steps = b.add(Op::kMul, Type::kLong, {widen(call[1]), widen(y_length)});
  return call.or_call({{Condition::kLessOrEqual}, &steps, widen(b.constant(kMostStepsOfPlainProduct))}, [&] {
    Node* product = make_product();
    b.call_native(Op::kCallWriter, multiply_magnitudes, Type::kVoid,
                  std::array{&call[0], &call[1], &y, &y_length, product}, array_alias(Type::kInt));
    return product;
  });
}

// The caller offers an array for the product, and takes whichever comes back.
Node* multiply(const IntrinsicCall& call) {
  return multiply_into(call, call[2], call[3], [&] {
    Builder& b = call.builder;
    Node& length = b.add(Op::kAdd, Type::kInt, {&call[1], &call[3]});
    return &call.parser.allocate_array(b.graph().constant(primitive_array_class(Type::kInt)), Type::kInt, length);
  });
}

// Here the caller has made sure that its array is long enough.
Node* square(const IntrinsicCall& call) {
  return multiply_into(call, call[0], call[1], [&] { return &call[2]; });
}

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

// Its one caller has checked that the block is within the array.
Node* sha256(const IntrinsicCall& call) {
  Class& digest = *call.callee.holder;
  const Field* state = digest.declared_field("state", "[I");
  const Field* constants = digest.declared_field("ROUND_CONSTS", "[I");
  if (!processor().has_sha || state == nullptr || constants == nullptr || !digest.is_initialized()) return nullptr;
  Builder& b = call.builder;
  Node& words = b.load(call[0], {Type::kRef, static_cast<int32_t>(state->offset), low_address(state)});
  b.call_native(Op::kCallWriter, compress_sha256, Type::kVoid,
                std::array{&words, &b.constant(digest.mirror->load_ref(constants->offset)), &call[1], &call[2]});
  return call.done();
}

constexpr Intrinsic kIntrinsics[] = {
    {"java/math/BigInteger", "implMultiplyToLen", "", multiply, true},
    {"java/math/BigInteger", "implSquareToLen", "", square, true},
    {"sun/security/provider/SHA2", "implCompress0", "([BI)V", sha256},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
