// Whether to inline a call whose target is known, and doing it.
#pragma once

#include <optional>

#include "jit/frontend/operations.h"

namespace demi::jit {

// Nothing if the method should be called instead. Else its result, or null, in the builder's block, which is null if it
// never returns.
std::optional<Node*> try_inlining(Operations& ops, Method& callee, Arguments arguments);

}  // namespace demi::jit
