// The functions of Math, which may be an ulp from StrictMath's. The C library's are faster, and nearly always correctly
// rounded. A double travels as its bits.
#include <bit>
#include <cmath>

#include "vm/jdk/kernels/kernel.h"
#include "vm/jdk/libraries.h"

namespace demi {
namespace {

template <double (*function)(double)>
int64_t unary(int64_t x) {
  return std::bit_cast<int64_t>(function(std::bit_cast<double>(x)));
}

enum Ratio : uint8_t { kSine, kCosine, kTangent };

// StrictMath's functions use neither the JNIEnv nor the class.
template <Ratio ratio>
[[gnu::noinline]] double strict(double angle) {
  constexpr std::array kNames{"Java_java_lang_StrictMath_sin", "Java_java_lang_StrictMath_cos",
                              "Java_java_lang_StrictMath_tan"};
  static void* const kFunction = libjava_symbol(kNames[ratio]);
  return reinterpret_cast<double (*)(void*, void*, double)>(kFunction)(nullptr, nullptr, angle);
}

// The C library takes the nearest multiple of pi/2 from the angle with a fixed number of bits, which is too few where
// nearly all of them cancel. The result tells where that is: next to a zero or a pole.
template <double (*function)(double), Ratio ratio>
double trigonometric(double angle) {
  constexpr double kNear = 0x1p-20;
  double result = function(angle);
  bool has_cancelled = std::fabs(result) < kNear || (ratio == kTangent && std::fabs(result) > 1 / kNear);
  return has_cancelled && std::fabs(angle) > 1 ? strict<ratio>(angle) : result;
}

int64_t power(int64_t base_bits, int64_t exponent_bits) {
  auto base = std::bit_cast<double>(base_bits);
  auto exponent = std::bit_cast<double>(exponent_bits);
  if (exponent == 2) return std::bit_cast<int64_t>(base * base);
  // C makes an exception for a signalling NaN.
  if (exponent == 0) return std::bit_cast<int64_t>(1.0);
  // Here C says 1.
  bool is_undefined = std::fabs(base) == 1 && !std::isfinite(exponent);
  return std::bit_cast<int64_t>(is_undefined ? std::nan("") : std::pow(base, exponent));
}

template <typename Real, typename Bits>
Bits multiply_add(Bits a, Bits b, Bits c) {
  return std::bit_cast<Bits>(std::fma(std::bit_cast<Real>(a), std::bit_cast<Real>(b), std::bit_cast<Real>(c)));
}

constexpr BuiltinMethod kMethods[] = {
    kernel<unary<trigonometric<std::sin, kSine>>, Touch::kNothing>("sin"),
    kernel<unary<trigonometric<std::cos, kCosine>>, Touch::kNothing>("cos"),
    kernel<unary<trigonometric<std::tan, kTangent>>, Touch::kNothing>("tan"),
    kernel<unary<std::exp>, Touch::kNothing>("exp"),
    kernel<unary<std::log>, Touch::kNothing>("log"),
    kernel<power, Touch::kNothing>("pow"),
    kernel<multiply_add<float, int32_t>, Touch::kNothing>("fma", "(FFF)F"),
    kernel<multiply_add<double, int64_t>, Touch::kNothing>("fma", "(DDD)D"),
};
const BuiltinTable kTable("java/lang/Math", kMethods);

}  // namespace
}  // namespace demi
