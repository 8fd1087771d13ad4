// Which monitors a frame holds, as far as its bytecode shows. A method has *structured locking* (JVMS 2.11.10) if every
// path, exceptional ones too, exits just the monitors that it entered. That is what compilers emit, and then no tier
// keeps a record of them. Any other method is interpreted, and its monitors are noted and checked as it runs.
#pragma once

#include <vector>

#include "runtime/records/member.h"

namespace demi {

// None of these touches an object. The method has bytecode.
bool has_structured_locking(const Method& method);

// Whether a monitorenter before the instruction at `bci` has yet to be undone. True if the locking is not structured.
bool is_in_locked_region(const Method& method, int bci);

// The live local variable that holds the object of each monitor that has been entered before the instruction at `bci`,
// from the oldest. Empty unless the locking is structured.
std::vector<int> locked_variables(Method& method, int bci);

}  // namespace demi
