// --record-receivers: the order in which classes come to the hottest call sites.
#pragma once

#include <string>

namespace demi::report {

// Before the JIT starts.
void start_recording_receivers();
// The JSON of a Recording.
std::string recorded_receivers();

}  // namespace demi::report
