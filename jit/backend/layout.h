// The order of blocks in machine code.
#pragma once

#include <vector>

#include "jit/backend/liveness.h"

namespace demi::jit {

// Likely edges fall through, a loop's test follows its body, and cold blocks come last. The entry is first.
std::vector<Block*> lay_out(const Graph& graph, const Liveness& liveness);

}  // namespace demi::jit
