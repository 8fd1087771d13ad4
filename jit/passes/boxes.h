// The library's caches of boxes, in the graph.
#pragma once

#include <functional>

#include "jit/passes/block_writer.h"

namespace demi::jit {

// Adds a choice between `if_cached(the cached box of the value)` and `otherwise()`.
Node& choose_by_cache(BlockWriter& writer, const Boxing& boxing, Node& value,
                      const std::function<Node*(Node&)>& if_cached, const std::function<Node*()>& otherwise);

}  // namespace demi::jit
