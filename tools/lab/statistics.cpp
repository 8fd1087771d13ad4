// Intervals from ranks.
#include "tools/lab/statistics.h"

#include <algorithm>
#include <cmath>

namespace demi::lab {
namespace {

// On a quiet machine, ranks would tell apart even times that differ in their last digit.
constexpr double kNegligible = 0.005;

// How many samples at each end may be left out: the chance that at most that many lie below the median is 2.5% or less.
size_t samples_outside_interval(size_t count) {
  auto n = static_cast<double>(count);
  auto chance_of = [&](double k) {
    return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) - n * M_LN2);
  };
  size_t outside = 0;
  for (double chance = chance_of(0); (chance += chance_of(static_cast<double>(outside + 1))) <= 0.025;) ++outside;
  return outside;
}

// Take two series of n samples from one distribution, and count the pairs in which the first series has the greater.
// Each of these two gives the greatest k for which the chance of a count below k is at most `tail`.

// The orders with each count are the coefficients of the Gaussian binomial (2n choose n), which fit up to this n.
constexpr size_t kMostCountedExactly = 64;

size_t exact_limit(size_t n, double tail) {
  std::vector<__uint128_t> orders(n * n / 2 + 1);
  orders[0] = 1;
  double all_orders = 1;
  for (size_t i = 1; i <= n; ++i) {
    for (size_t count = orders.size(); count-- > n + i;) orders[count] -= orders[count - n - i];
    for (size_t count = i; count < orders.size(); ++count) orders[count] += orders[count - i];
    all_orders *= static_cast<double>(n + i) / static_cast<double>(i);
  }
  size_t limit = 0;
  for (double sum = 0; (sum += static_cast<double>(orders[limit])) <= tail * all_orders;) ++limit;
  return limit;
}

// The normal curve has the heavier tails, so it errs on the safe side.
size_t approximate_limit(size_t samples, double tail) {
  auto n = static_cast<double>(samples);
  double deviation = n * std::sqrt((2 * n + 1) / 12);
  size_t limit = samples * samples / 2;
  while (limit > 0 && std::erfc((n * n / 2 - static_cast<double>(limit)) / deviation / M_SQRT2) / 2 > tail) --limit;
  return limit;
}

double ranked(std::vector<double>& values, size_t rank) {
  std::nth_element(values.begin(), values.begin() + static_cast<ptrdiff_t>(rank), values.end());
  return values[rank];
}

}  // namespace

void summarize(Measurement& cell) {
  cell.median = cell.low = cell.high = std::nullopt;
  if (cell.has_failed() || cell.samples.empty()) return;
  std::vector<double> sorted = cell.samples;
  std::ranges::sort(sorted);
  size_t last = sorted.size() - 1, outside = samples_outside_interval(sorted.size());
  cell.median = (sorted[last / 2] + sorted[(last + 1) / 2]) / 2;
  cell.low = sorted[outside];
  cell.high = sorted[last - outside];
}

double uncertainty(const Measurement& cell) {
  return cell.median ? std::max(*cell.median - *cell.low, *cell.high - *cell.median) / *cell.median : 0;
}

RankTest::RankTest(size_t samples, double risk)
    : samples_(samples),
      extreme_pairs_(samples <= kMostCountedExactly ? exact_limit(samples, risk / 2)
                                                    : approximate_limit(samples, risk / 2)) {}

int RankTest::fewest_samples(double risk) {
  int samples = 1;
  while (exact_limit(samples, risk / 2) == 0) ++samples;
  return samples;
}

void RankTest::judge(const std::vector<double>& first, const std::vector<double>& second, Contrast& contrast) const {
  std::vector<double> ratios;
  ratios.reserve(samples_ * samples_);
  for (size_t i = 0; i < samples_; ++i) {
    for (size_t j = 0; j < samples_; ++j) ratios.push_back(first[i] / second[j]);
  }
  contrast.ratio = std::sqrt(ranked(ratios, (ratios.size() - 1) / 2) * ranked(ratios, ratios.size() / 2));
  if (extreme_pairs_ == 0) return;
  contrast.low = ranked(ratios, extreme_pairs_ - 1);
  contrast.high = ranked(ratios, ratios.size() - extreme_pairs_);
  if (contrast.high < 1 - kNegligible) contrast.verdict = "faster";
  if (contrast.low > 1 + kNegligible) contrast.verdict = "slower";
}

}  // namespace demi::lab
