// Where and when a result is made.
#pragma once

#include "tools/lab/results/results.h"

namespace demi::lab {

// Sets the date, the processor and its load. `demi_flags` may choose the JDK.
void note_origin(Result& result, const Words& demi_flags);

// The Java version that a VM gives for -version, or nothing if it gives none.
std::string java_version(const Words& vm);

}  // namespace demi::lab
