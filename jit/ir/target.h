// What graph building and the passes may ask about the processor. The back end answers.
#pragma once

#include "jit/ir/ops.h"

namespace demi {
struct Array;
}

namespace demi::jit {

// For scalars. Only the few operations that ops.h marks may be missing.
bool has_instruction(Op op);

// Of the widest vector.
int vector_bytes();
// For lanes that go from one type to another, or the same.
bool has_vector_form(Op op, Type from, Type to);

// Compresses the block at `offset` into `state`. Null if the processor has no instructions for it.
using Sha256Step = void (*)(Array* state, Array* constants, Array* bytes, int32_t offset);
Sha256Step sha256_step();

}  // namespace demi::jit
