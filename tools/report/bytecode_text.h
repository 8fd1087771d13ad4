// A method's bytecode as people read it.
#pragma once

#include <string>

#include "runtime/records/member.h"

namespace demi::report {

// A line for each instruction: its offset, its source line or -1, and its text, as in "4 21 getfield Zoo.legs I".
std::string bytecode_text(const Method& method);

}  // namespace demi::report
