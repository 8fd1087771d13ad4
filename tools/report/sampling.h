// From the sampler's samples to the report's.
#pragma once

#include <string>

#include "tools/report/schema.h"

namespace demi::report {

// Before the VM has any thread. The rate is in samples for each second of a thread's processor time.
// Returns what has gone wrong, or nothing.
std::string start_sampling(int rate);
// Empty if it was never started.
Samples finish_sampling();

}  // namespace demi::report
