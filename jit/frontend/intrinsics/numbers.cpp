// BigInteger's products, which cannot be kernels for both tiers, since one allocates.
#include "jit/frontend/choosing.h"
#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "vm/library/jdk.h"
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
  return call.or_call({{Condition::kLessOrEqual}, &steps, widen(b.constant(tunables::plain_product_steps))}, [&] {
    Node* product = make_product();
    b.call_native(Op::kCallWriter, multiply_magnitudes, Type::kVoid,
                  std::array{&call[0], &call[1], &y, &y_length, product}, array_alias(Type::kInt));
    return product;
  });
}

// The caller may offer an array for the product, and takes whichever comes back.
Node* multiply(const IntrinsicCall& call) {
  return multiply_into(call, call[2], call[3], [&] {
    Builder& b = call.builder;
    Node& length = b.add(Op::kAdd, Type::kInt, {&call[1], &call[3]});
    Node& room = *choose(
        b, {{Condition::kNotEqual}, &call[4], &b.graph().null()}, 0.5, [&] { return &b.array_length(call[4]); },
        [&] { return &b.constant(0); });
    return choose(
        b, {{Condition::kEqual}, &room, &length}, 0.5, [&] { return &call[4]; },
        [&] {
          return &call.ops.allocate_array(b.graph().constant(primitive_array_class(Type::kInt)), Type::kInt, length);
        });
  });
}

// Here the caller has made sure that its array is long enough.
Node* square(const IntrinsicCall& call) {
  return multiply_into(call, call[0], call[1], [&] { return &call[2]; });
}

constexpr Intrinsic kIntrinsics[] = {
    {jdk::big_integer, "implMultiplyToLen", "", multiply, true},
    {jdk::big_integer, "implSquareToLen", "", square, true},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
