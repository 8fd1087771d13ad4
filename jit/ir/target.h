// What graph building and the passes may ask about the processor. The back end answers.
#pragma once

#include "jit/ir/node.h"

namespace demi::jit {

// For scalars. Only the few operations that ops.h marks may be missing.
bool has_instruction(Op op);

// Of the widest vector.
int vector_bytes();
// For a node that gives a vector, or stores one.
bool has_vector_form(const Node& node);

}  // namespace demi::jit
