// Where and when a result is made.
#pragma once

#include "tools/lab/launch.h"
#include "tools/lab/results/results.h"

namespace demi::lab {

// Sets the date, the processor and its load. `demi_flags` may choose the JDK.
void note_origin(Result& result, const Words& demi_flags);

// For Result::saved_code, once the body is there.
std::string saved_code_of(const Result& result, const Launch& launch);

// The Java version that a VM gives for -version, or nothing if it gives none.
std::string java_version(const Words& vm);

}  // namespace demi::lab
