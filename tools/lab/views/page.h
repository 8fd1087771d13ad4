// Results as one HTML page that needs no script and no other file.
#pragma once

#include "tools/lab/results/results.h"

namespace demi::lab {

struct NamedResult {
  std::string name;
  Result result;
};

struct NamedEvents {
  std::string name;
  std::vector<report::Decision> events;
};

// Results of the same command stand side by side, and so do the events of the VM's reports.
std::string to_page(const std::vector<NamedResult>& results, const std::vector<NamedEvents>& logs = {});

// For HTML and SVG, in an element or an attribute.
std::string escaped(std::string_view text);

// Each is an SVG element that can also stand alone, or nothing if there is nothing to draw.
std::string curves_chart(const Grid& grid);
std::string comparison_chart(const Comparison& comparison);
std::string timeline_chart(const Sites& sites);

}  // namespace demi::lab
