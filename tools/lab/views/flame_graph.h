// Sampled stacks as a picture, and as text for other tools.
#pragma once

#include <string>

#include "tools/report/schema.h"

namespace demi::lab {

// An SVG element that can also stand alone, and needs no script.
std::string flame_graph(const report::Samples& samples);

// A line "outer;inner count" for each stack of methods, sorted.
std::string collapsed_stacks(const report::Samples& samples);

}  // namespace demi::lab
