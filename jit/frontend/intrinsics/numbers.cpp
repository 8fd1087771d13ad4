// Big numbers and digests: the loops that cannot be kernels for both tiers, since one allocates and one needs a recent
// processor.
#include "jit/frontend/intrinsics.h"
#include "jit/ir/target.h"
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
    return &call.ops.allocate_array(b.graph().constant(primitive_array_class(Type::kInt)), Type::kInt, length);
  });
}

// Here the caller has made sure that its array is long enough.
Node* square(const IntrinsicCall& call) {
  return multiply_into(call, call[0], call[1], [&] { return &call[2]; });
}

// Its one caller has checked that the block is within the array.
Node* sha256(const IntrinsicCall& call) {
  Class& digest = *call.callee.holder;
  const Field* state = digest.declared_field("state", "[I");
  const Field* constants = digest.declared_field("ROUND_CONSTS", "[I");
  if (sha256_step() == nullptr || state == nullptr || constants == nullptr || !digest.is_initialized()) return nullptr;
  Builder& b = call.builder;
  Node& words = b.load(call[0], {Type::kRef, static_cast<int32_t>(state->offset), low_address(state)});
  b.call_native(Op::kCallWriter, sha256_step(), Type::kVoid,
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
