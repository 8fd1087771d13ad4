// Which operations this processor can do on vectors.
#pragma once

#include "jit/ir/node.h"

namespace demi::jit {

// 32 with AVX2, else 16.
int vector_bytes();
// For lanes that go from one type to another, or the same.
bool has_vector_form(Op op, Type from, Type to);

}  // namespace demi::jit
