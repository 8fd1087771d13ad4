// The few faults that explain much of a profile.
#pragma once

#include <vector>

#include "tools/lab/results/profile.h"

namespace demi::lab {

// The costliest first. A fault that cost little is no finding, and too few samples give none.
std::vector<Finding> findings_of(const Profile& profile, const std::vector<report::Decision>& events);

}  // namespace demi::lab
