// Sampled stacks as a picture, and as text for other tools.
#pragma once

#include <string>

#include "tools/report/schema.h"

namespace demi::lab {

// An SVG element that needs no script.
std::string flame_graph(const report::Samples& samples);
// For a file of its own: the same, with a script that zooms to the bar that is clicked.
std::string zoomable_flame_graph(const report::Samples& samples);

// A line "outer;inner count" for each stack of methods, sorted.
std::string collapsed_stacks(const report::Samples& samples);

}  // namespace demi::lab
