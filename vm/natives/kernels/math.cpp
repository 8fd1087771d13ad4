// The functions of StrictMath and of Math. For the second the C library serves, or elementary.h where that is slow or
// not accurate enough. Both are faster than StrictMath, and nearly always correctly rounded.
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <utility>

#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/natives/kernels/elementary.h"
#include "vm/natives/kernels/kernel.h"

namespace demi {
namespace {

double square_root(double x) { return std::sqrt(x); }

// Where StrictMath's functions are native, they are libjava's. Those use neither the JNIEnv nor the class, so they need
// no transition.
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

template <auto function>
constexpr BuiltinMethod pure(std::string_view name, std::string_view descriptor = {}) {
  return kernel<function, Touch::kNothing>(name, descriptor);
}

template <size_t index>
constexpr BuiltinMethod strict_builtin() {
  if constexpr (index < kUnaryFunctions) {
    return pure<static_cast<double (*)(double)>(strict<index>)>(kStrictFunctions[index]).native_in(until(17));
  } else {
    return pure<static_cast<double (*)(double, double)>(strict<index>)>(kStrictFunctions[index]).native_in(until(17));
  }
}

constexpr auto kStrictMathMethods = []<size_t... index>(std::index_sequence<index...>) {
  return std::array{pure<square_root>("sqrt"), strict_builtin<index>()...};
}
(std::make_index_sequence<kStrictFunctions.size()>());
const BuiltinTable kStrictMath(jdk::strict_math, kStrictMathMethods);

// The C library takes the nearest multiple of pi/2 from the angle with a fixed number of bits, which is too few where
// nearly all of them cancel. The result tells where that is: next to a zero or a pole. Its long doubles have enough.
template <double (*function)(double), long double (*precisely)(long double), bool has_poles = false>
[[gnu::noinline]] double trigonometric(double angle) {
  double result = function(angle);
  bool has_cancelled = std::fabs(result) < kNearZero || (has_poles && std::fabs(result) > 1 / kNearZero);
  return has_cancelled && std::fabs(angle) > 1 ? static_cast<double>(precisely(angle)) : result;
}

double logarithm(double x) { return std::log(x); }
[[gnu::noinline]] double rare_common_logarithm(double x) {
  return static_cast<double>(std::log10(static_cast<long double>(x)));
}

[[gnu::noinline]] double special_power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  // C makes an exception for a signalling NaN.
  if (exponent == 0) return 1;
  // Here C says 1.
  bool is_undefined = std::fabs(base) == 1 && !std::isfinite(exponent);
  return is_undefined ? std::nan("") : std::pow(base, exponent);
}

// The special exponents have no bit in their fraction.
double power(double base, double exponent) {
  bool is_special =
      std::bit_cast<uint64_t>(exponent) << 12 == 0 || std::bit_cast<uint64_t>(base) == std::bit_cast<uint64_t>(1.0);
  return is_special ? special_power(base, exponent) : std::pow(base, exponent);
}

template <typename Real>
Real multiply_add(Real a, Real b, Real c) {
  return std::fma(a, b, c);
}

constexpr BuiltinMethod kMethods[] = {
    pure<sine<trigonometric<std::sin, std::sin>>>("sin").needing(feature::kFma),
    pure<cosine<trigonometric<std::cos, std::cos>>>("cos").needing(feature::kFma),
    pure<tangent<trigonometric<std::tan, std::tan, true>>>("tan").needing(feature::kFma),
    pure<common_logarithm<rare_common_logarithm>>("log10").needing(feature::kFma),
    pure<exponential<std::exp>>("exp").needing(feature::kFma),
    pure<logarithm>("log"),
    pure<power>("pow"),
    pure<multiply_add<float>>("fma", "(FFF)F"),
    pure<multiply_add<double>>("fma", "(DDD)D"),
};
const BuiltinTable kTable(jdk::math, kMethods);

}  // namespace
}  // namespace demi
