// The names and values of what a comparison varies.
#pragma once

#include "tools/lab/results/results.h"

namespace demi::lab {

// The two axes that are not flags, and the value of the second for this VM.
inline constexpr const char *kBenchmarkAxis = "benchmark", *kVmAxis = "vm", *kDemi = "demi";

// "12", "-0.5" or "64m".
std::optional<double> number_in(const std::string& value);

// "sum java Dsize=10". An empty value is left out, and so is "demi" beside a flag.
std::string name_of(const Words& axes, const Words& values);

}  // namespace demi::lab
