// From the sampler's samples to the report's.
#pragma once

#include <string>

#include "runtime/base/events.h"
#include "tools/report/schema.h"

namespace demi::report {

// Before the VM has any thread. The rate is in samples for each second of a thread's processor time.
// Returns what has gone wrong, or nothing.
std::string start_sampling(int rate);
// Empty if it was never started.
Samples finish_sampling();
// After that: false if the event is about compiled code, or a call in it, that no sample has seen. A large program has
// tens of thousands of those, which would take longer to write than all the sampling.
bool matters_to_samples(const Event& event);

}  // namespace demi::report
