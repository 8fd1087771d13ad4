// Where the time went: sums over the sampled stacks, joined to the compiler's decisions.
#pragma once

#include <vector>

#include "tools/lab/results/profile.h"

namespace demi::lab {

// Whether the stack is of the program's own time, as Profile::in_program counts it.
bool is_in_program(const report::Samples& samples, const report::SampledStack& stack);

// The innermost frame that is not the library's, or else the innermost Java frame. Null if there is none.
const report::SampledFrame* responsible_frame(const report::Samples& samples, const report::SampledStack& stack);

std::vector<Share> activities_of(const report::Samples& samples);
std::vector<HotMethod> hot_methods(const report::Samples& samples);
// Unless `with_library`, time in the library counts for the line that called it.
std::vector<HotLine> hot_lines(const report::Samples& samples, bool with_library);
std::vector<HotCall> hot_calls(const report::Samples& samples, const std::vector<report::Decision>& events);

}  // namespace demi::lab
