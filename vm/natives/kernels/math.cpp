// The functions of StrictMath and of Math. For the second the C library serves: it is faster, and nearly always
// correctly rounded. A double travels to a kernel as its bits.
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <utility>

#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"

namespace demi {
namespace {

double square_root(double x) { return std::sqrt(x); }

// libjava's StrictMath functions use neither the JNIEnv nor the class, so they need no transition.
constexpr std::array kStrictFunctions{"sin",  "cos",  "tan",  "asin",  "acos",  "atan",  "log",          "log10",
                                      "sinh", "cosh", "tanh", "expm1", "log1p", "atan2", "IEEEremainder"};
constexpr size_t kUnaryFunctions = 13;

[[gnu::noinline]] void* find_strict(const std::string& name) {
  return libjava_symbol(("Java_java_lang_StrictMath_" + name).c_str());
}

template <size_t index, typename... Doubles>
[[gnu::noinline]] double strict(Doubles... operands) {
  static void* const kFunction = find_strict(kStrictFunctions[index]);
  return reinterpret_cast<double (*)(void*, void*, Doubles...)>(kFunction)(nullptr, nullptr, operands...);
}

template <size_t index>
constexpr BuiltinMethod strict_builtin() {
  if constexpr (index < kUnaryFunctions) {
    return builtin<static_cast<double (*)(double)>(strict<index>)>(kStrictFunctions[index]);
  } else {
    return builtin<static_cast<double (*)(double, double)>(strict<index>)>(kStrictFunctions[index]);
  }
}

constexpr auto kStrictMathMethods = []<size_t... index>(std::index_sequence<index...>) {
  return std::array{builtin<square_root>("sqrt"), strict_builtin<index>()...};
}
(std::make_index_sequence<kStrictFunctions.size()>());
const BuiltinTable kStrictMath(jdk::strict_math, kStrictMathMethods);

template <double (*function)(double)>
int64_t unary(int64_t x) {
  return std::bit_cast<int64_t>(function(std::bit_cast<double>(x)));
}

// Their places in kStrictFunctions.
enum Ratio : uint8_t { kSine, kCosine, kTangent };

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
const BuiltinTable kTable(jdk::math, kMethods);

}  // namespace
}  // namespace demi
