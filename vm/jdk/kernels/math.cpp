// The functions of Math, which may be an ulp from StrictMath's. The C library's are faster, and nearly always correctly
// rounded. A double travels as its bits.
#include <bit>
#include <cmath>

#include "vm/jdk/kernels/kernel.h"

namespace demi {
namespace {

template <double (*function)(double)>
int64_t unary(int64_t x) {
  return std::bit_cast<int64_t>(function(std::bit_cast<double>(x)));
}

int64_t power(int64_t base_bits, int64_t exponent_bits) {
  auto base = std::bit_cast<double>(base_bits);
  auto exponent = std::bit_cast<double>(exponent_bits);
  if (exponent == 2) return std::bit_cast<int64_t>(base * base);
  // Here C says 1.
  bool is_undefined = std::fabs(base) == 1 && !std::isfinite(exponent);
  return std::bit_cast<int64_t>(is_undefined ? std::nan("") : std::pow(base, exponent));
}

template <typename Real, typename Bits>
Bits multiply_add(Bits a, Bits b, Bits c) {
  return std::bit_cast<Bits>(std::fma(std::bit_cast<Real>(a), std::bit_cast<Real>(b), std::bit_cast<Real>(c)));
}

constexpr BuiltinMethod kMethods[] = {
    kernel<unary<std::sin>, Touch::kNothing>("sin"),
    kernel<unary<std::cos>, Touch::kNothing>("cos"),
    kernel<unary<std::tan>, Touch::kNothing>("tan"),
    kernel<unary<std::exp>, Touch::kNothing>("exp"),
    kernel<unary<std::log>, Touch::kNothing>("log"),
    kernel<power, Touch::kNothing>("pow"),
    kernel<multiply_add<float, int32_t>, Touch::kNothing>("fma", "(FFF)F"),
    kernel<multiply_add<double, int64_t>, Touch::kNothing>("fma", "(DDD)D"),
};
const BuiltinTable kTable("java/lang/Math", kMethods);

}  // namespace
}  // namespace demi
