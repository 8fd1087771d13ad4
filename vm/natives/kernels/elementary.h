// Sine, cosine, tangent, the exponential and the common logarithm, for processors with fused multiply-add. Each takes
// the value at the nearest point of a table, and adds a short series in the distance from there. Only the last rounding
// matters much, so the result is within 0.52 ulp. Each leaves the rare arguments to `otherwise`.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace demi {

// A sine or a cosine below this has lost too many bits to the subtraction of a multiple of pi/2.
inline constexpr double kNearZero = 0x1p-20;

namespace elementary_detail {

// The tables are worked out by the C++ compiler, with 113 bits.
using Wide = __float128;

// The second is the error of the first, or not much more.
struct Sum {
  double high;
  double low;
};

constexpr Sum split(Wide value) {
  auto high = static_cast<double>(value);
  return {high, static_cast<double>(value - high)};
}

// Adding it rounds a smaller number to an integer, which is then in the low bits.
inline constexpr double kRounder = 0x1.8p52;

// c0 + x * (c1 + x * ...)
template <typename... Rest>
[[gnu::target("fma")]] inline double series(double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return std::fma(x, series(x, rest...), first);
  }
}

inline constexpr size_t kSteps = 256;
inline constexpr size_t kQuarterTurn = kSteps / 4;
inline constexpr Wide kPi = Wide{0x1.921fb54442d18p+1} + Wide{0x1.1a62633145c07p-53};
inline constexpr Sum kStep = split(2 * kPi / kSteps);
// Beyond it, two doubles give too few bits of the step.
inline constexpr double kLargestAngle = 0x1p22;

// For a turn and a quarter, so that a cosine follows each sine.
inline constexpr auto kSines = [] {
  std::array<Sum, kSteps + kQuarterTurn + 1> sines{};
  for (size_t step = 1; step <= kQuarterTurn; ++step) {
    Wide angle = 2 * kPi / kSteps * step;
    Wide sum = 0;
    Wide term = angle;
    for (int power = 1; power < 40; power += 2) {
      sum += term;
      term *= -angle * angle / ((power + 1) * (power + 2));
    }
    sines[step] = sines[kSteps / 2 - step] = sines[kSteps + step] = split(sum);
    sines[kSteps / 2 + step] = sines[kSteps - step] = split(-sum);
  }
  return sines;
}();

// An angle as a number of steps and a rest.
class Angle {
 public:
  [[gnu::target("fma")]] explicit Angle(double radians) {
    double rounded = std::fma(radians, 1 / kStep.high, kRounder);
    double steps = rounded - kRounder;
    steps_ = std::bit_cast<uint64_t>(rounded);
    // The first is exact.
    rest_ = {std::fma(steps, -kStep.high, radians), steps * -kStep.low};
    double rest = rest_.high + rest_.low;
    double square = rest * rest;
    sine_tail_ = std::fma(rest * square, series(square, -1.0 / 6, 1.0 / 120, -1.0 / 5040), rest_.low);
    cosine_tail_ = square * series(square, -1.0 / 2, 1.0 / 24, -1.0 / 720);
  }

  // Of the angle with so many steps more.
  [[gnu::target("fma")]] Sum sine(size_t more) const {
    size_t step = (steps_ + more) % kSteps;
    Sum value = kSines[step];
    Sum slope = kSines[step + kQuarterTurn];
    double high = std::fma(slope.high, rest_.high, value.high);
    double lost = std::fma(slope.high, rest_.high, value.high - high) + std::fma(slope.low, rest_.high, value.low);
    return {high, std::fma(slope.high, sine_tail_, std::fma(value.high, cosine_tail_, lost))};
  }

 private:
  uint64_t steps_;
  Sum rest_;
  // The sine of the rest, less its high part; its cosine, less one.
  double sine_tail_;
  double cosine_tail_;
};

// Of a number near one.
constexpr Wide wide_logarithm(Wide x) {
  Wide ratio = (x - 1) / (x + 1);
  Wide sum = 0;
  Wide term = 2 * ratio;
  for (int power = 1; power < 60; power += 2) {
    sum += term / power;
    term *= ratio * ratio;
  }
  return sum;
}

inline constexpr Wide kLogOfTen = 3 * wide_logarithm(2) + wide_logarithm(1.25);
inline constexpr Sum kSlopeAtOne = split(1 / kLogOfTen);

// Its high part ends early, so that an exponent's multiple of one such plus another is exact.
constexpr Sum short_common_logarithm(Wide x) {
  constexpr double kShortener = kRounder * 0x1p-42;
  Wide value = wide_logarithm(x) / kLogOfTen;
  double high = static_cast<double>(value) + kShortener - kShortener;
  return {high, static_cast<double>(value - high)};
}

inline constexpr Sum kLogOfTwo = short_common_logarithm(2);
inline constexpr int kFractionBits = 52;
inline constexpr int kIntervalBits = 7;
inline constexpr uint64_t kIntervalWidth = uint64_t{1} << (kFractionBits - kIntervalBits);
// Mantissas run from this, about the root of a half, and one is the middle of an interval.
inline constexpr uint64_t kLeastMantissa = std::bit_cast<uint64_t>(0.6875) - kIntervalWidth / 2;

struct Interval {
  // Near the middle's reciprocal, with so few bits that a mantissa times it, less one, is exact.
  double scale;
  // Of the scale's reciprocal.
  Sum logarithm;
};

inline constexpr auto kIntervals = [] {
  std::array<Interval, 1 << kIntervalBits> intervals{};
  for (size_t i = 0; i < intervals.size(); ++i) {
    auto middle = std::bit_cast<double>(kLeastMantissa + i * kIntervalWidth + kIntervalWidth / 2);
    double shortener = kRounder / (middle < 1 ? 1 << kIntervalBits : 2 << kIntervalBits);
    double scale = 1 / middle + shortener - shortener;
    intervals[i] = {scale, short_common_logarithm(1 / Wide{scale})};
  }
  return intervals;
}();

inline constexpr Sum kExponentStep = split(wide_logarithm(2) / (1 << kIntervalBits));
// Short of where the result overflows, or is not normal.
inline constexpr double kLargestExponent = 708;

// From one up to two, in equal ratios.
inline constexpr auto kPowersOfTwo = [] {
  Wide ratio = 0;
  Wide term = 1;
  for (int power = 1; power < 16; ++power) {
    ratio += term;
    term *= wide_logarithm(2) / (power << kIntervalBits);
  }
  std::array<Sum, 1 << kIntervalBits> powers{};
  Wide power = 1;
  for (Sum& each : powers) each = split(std::exchange(power, power * ratio));
  return powers;
}();

template <size_t more, double (*otherwise)(double)>
[[gnu::target("fma")]] inline double shifted_sine(double radians) {
  Sum sum = Angle(radians).sine(more);
  return std::fabs(radians) < kLargestAngle && std::fabs(sum.high) > kNearZero ? sum.high + sum.low
                                                                               : otherwise(radians);
}

}  // namespace elementary_detail

template <double (*otherwise)(double)>
[[gnu::target("fma")]] double sine(double radians) {
  return elementary_detail::shifted_sine<0, otherwise>(radians);
}

template <double (*otherwise)(double)>
[[gnu::target("fma")]] double cosine(double radians) {
  return elementary_detail::shifted_sine<elementary_detail::kQuarterTurn, otherwise>(radians);
}

template <double (*otherwise)(double)>
[[gnu::target("fma")]] double tangent(double radians) {
  using namespace elementary_detail;
  Angle angle(radians);
  Sum above = angle.sine(0);
  Sum below = angle.sine(kQuarterTurn);
  if (!(std::fabs(radians) < kLargestAngle && std::fabs(above.high * below.high) > kNearZero))
    return otherwise(radians);
  double inverse = 1 / (below.high + below.low);
  double quotient = (above.high + above.low) * inverse;
  double remainder = std::fma(-quotient, below.high, above.high) + std::fma(-quotient, below.low, above.low);
  return std::fma(remainder, inverse, quotient);
}

template <double (*otherwise)(double)>
[[gnu::target("fma")]] double exponential(double x) {
  using namespace elementary_detail;
  if (!(std::fabs(x) < kLargestExponent)) return otherwise(x);
  double rounded = std::fma(x, 1 / kExponentStep.high, kRounder);
  double steps = rounded - kRounder;
  double rest = std::fma(steps, -kExponentStep.low, std::fma(steps, -kExponentStep.high, x));
  auto bits = std::bit_cast<uint64_t>(rounded);
  Sum power = kPowersOfTwo[bits % kPowersOfTwo.size()];
  double growth = std::fma(rest * rest, series(rest, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120), rest);
  double mantissa = power.high + std::fma(power.high, growth, power.low);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(mantissa) + (bits >> kIntervalBits << kFractionBits));
}

template <double (*otherwise)(double)>
[[gnu::target("fma")]] double common_logarithm(double x) {
  using namespace elementary_detail;
  if (!(x > 0 && std::isnormal(x))) return otherwise(x);
  auto distance = static_cast<int64_t>(std::bit_cast<uint64_t>(x) - kLeastMantissa);
  int64_t exponent = distance >> kFractionBits;
  auto mantissa = std::bit_cast<double>(std::bit_cast<int64_t>(x) - (exponent << kFractionBits));
  const Interval& interval = kIntervals[static_cast<uint64_t>(distance) / kIntervalWidth % kIntervals.size()];
  double rest = std::fma(mantissa, interval.scale, -1);
  double square = rest * rest;
  double tail = square * std::fma(square * square, series(rest, -1.0 / 6, 1.0 / 7, -1.0 / 8, 1.0 / 9),
                                  series(rest, -1.0 / 2, 1.0 / 3, -1.0 / 4, 1.0 / 5));
  auto twos = static_cast<double>(exponent);
  double start = std::fma(twos, kLogOfTwo.high, interval.logarithm.high);
  double linear = rest * kSlopeAtOne.high;
  double high = start + linear;
  double lost = start - high + linear + std::fma(rest, kSlopeAtOne.high, -linear);
  double low = std::fma(rest, kSlopeAtOne.low, std::fma(twos, kLogOfTwo.low, interval.logarithm.low));
  return high + std::fma(tail, kSlopeAtOne.high, lost + low);
}

}  // namespace demi
