// Removes jsr and ret from old class files, so that their methods can be compiled like any other.
#pragma once

#include "runtime/records/member.h"

namespace demi {

inline constexpr int kFirstVersionWithoutSubroutines = 51;

bool has_subroutines(const Method& method);

// Gives a verified method that has not yet run a copy of each subroutine at each of its calls. The method is left as it
// is if the result would be too long for short branches, or if a subroutine does not begin by storing or dropping its
// return address.
void inline_subroutines(Method& method);

}  // namespace demi
