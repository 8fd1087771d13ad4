// Names for the addresses of C and C++ functions.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace demi::sampler {

// Gives each address the short name of its function, or failing that the name of its file. It reads the files' tables
// of symbols, because the dynamic linker knows only what is exported.
void name_functions(std::map<uintptr_t, std::string>& names);

}  // namespace demi::sampler
