// demi-lab sites: exact counts and the compiler's decisions at each call site.
#pragma once

#include <optional>

#include "tools/lab/program.h"

namespace demi::lab {

struct SiteOptions {
  bool with_library = false;
  // Zero is all. Without it the result holds every site, and its tables show the first few.
  std::optional<size_t> top{};
  // One of site_orders().
  std::string sort = "calls";
  std::string match{};
};

Words site_orders();

// Those of the report's sites and events that the options ask for, in order.
Sites choose_sites(report::Report report, const SiteOptions& options);
Sites count_sites(const Program& program, const SiteOptions& options);

}  // namespace demi::lab
