// A cell as an experiment leaves it, from given samples.
#pragma once

#include <utility>
#include <vector>

#include "tools/lab/statistics.h"

namespace demi::lab {

inline Measurement measured(std::vector<double> samples) {
  Measurement cell;
  cell.samples = std::move(samples);
  summarize(cell);
  return cell;
}

}  // namespace demi::lab
