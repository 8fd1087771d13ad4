// An expression like `new StringBuilder().append(a).append(b).toString()` makes its string at once, with no builder.
//
// The builder of such a chain is only ever in one slot of the operand stack, where nothing but the next call takes it.
// That slot holds a Virtual node whose inputs are what has been appended so far, so any code may run in between, and
// deoptimizing there makes a real builder of them.
#pragma once

#include "jit/frontend/operations.h"

namespace demi::jit {

// Of a call whose arguments have been popped. False, with nothing added, unless it is part of a chain.
bool parse_chained_call(Operations& ops, Method& callee, Arguments arguments);

}  // namespace demi::jit
