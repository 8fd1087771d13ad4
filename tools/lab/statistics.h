// What samples allow to be said. Nothing here assumes a shape of their distribution.
#pragma once

#include <cstddef>

#include "tools/lab/results/results.h"

namespace demi::lab {

// Sets the median, and the narrowest range of samples that holds the true median with 95% confidence. With fewer than
// nine samples that is all of them, and with fewer than six the confidence is lower.
void summarize(Measurement& cell);

// The distance from the median to the farther end of its interval, as a share of the median.
double uncertainty(const Measurement& cell);

// Compares two series by the Wilcoxon-Mann-Whitney test, and gives the Hodges-Lehmann estimate of their ratio.
class RankTest {
 public:
  // `risk` is the chance that an interval misses the true ratio.
  RankTest(size_t samples, double risk);

  // The fewest samples of each series that can show a difference.
  static int fewest_samples(double risk);

  // Sets the ratio of the first to the second, its interval and the verdict. Samples beyond the test's are not used.
  void judge(const std::vector<double>& first, const std::vector<double>& second, Contrast& contrast) const;

 private:
  size_t samples_;
  // Of the ratios of all pairs of samples, how many at each end lie at or outside the interval. Zero: it has no ends.
  size_t extreme_pairs_;
};

}  // namespace demi::lab
