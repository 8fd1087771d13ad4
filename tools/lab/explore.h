// The explore command.
#pragma once

#include <string>

#include "tools/lab/program.h"

namespace demi::lab {

struct ExploreOptions {
  // For the page's parts.
  double most_megabytes = 12;
  // Each is "Class.method". All that concerns these is in the page, whatever its size.
  Words kept;
};

Exploration explore(const Program& program, const ExploreOptions& options);

}  // namespace demi::lab
