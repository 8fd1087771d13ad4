// Results as one HTML page that needs no script and no other file.
#pragma once

#include "tools/lab/results/results.h"

namespace demi::lab {

struct NamedResult {
  std::string name;
  Result result;
};

// Results of the same command stand side by side.
std::string to_page(const std::vector<NamedResult>& results);

// For HTML and SVG, in an element or an attribute.
std::string escaped(std::string_view text);

// Each is an SVG element that can also stand alone, or nothing if there is nothing to draw.
std::string curves_chart(const Grid& grid);
std::string comparison_chart(const Comparison& comparison);
std::string timeline_chart(const Sites& sites);

}  // namespace demi::lab
