// Which parts of a run go into a page of limited size.
#pragma once

#include <vector>

#include "tools/lab/explorer/run_index.h"
#include "tools/lab/results/source.h"

namespace demi::lab {

// All that concerns the methods that `kept` names goes in. Then, until the parts have `most_bytes`: the code that has
// samples, the hottest first; other full code, and the program's own; the rest. The notes say what is left out.
Exploration fill_page(RunIndex index, const std::vector<Source>& sources, size_t most_bytes,
                      const std::vector<std::string>& kept);

}  // namespace demi::lab
