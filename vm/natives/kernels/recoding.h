// What compiled code shares with the kernels that convert between Latin-1 and UTF-16.
#pragma once

#include <cstdint>

#include "runtime/objects/object.h"

namespace demi {

// These copy all the bytes of a string to where another has room for them, from character `at` on.
void put_latin1(Array* to, int32_t at, Array* from);
void put_utf16(Array* to, int32_t at, Array* from, int32_t coder);

}  // namespace demi
