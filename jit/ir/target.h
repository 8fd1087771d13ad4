// What graph building and the passes may ask about the processor. The back end answers.
#pragma once

#include "jit/ir/ops.h"

namespace demi::jit {

// For scalars. Only the few operations that ops.h marks may be missing.
bool has_instruction(Op op);

// Of the widest vector.
int vector_bytes();
// For lanes that go from one type to another, or the same.
bool has_vector_form(Op op, Type from, Type to);

}  // namespace demi::jit
