// The one kernel of BigInteger whose method allocates its result, which compiled code does before it calls this.
#pragma once

#include "runtime/heap/object.h"

namespace demi {

// Fills the first x_length + y_length ints of `product`.
Array* multiply_magnitudes(Array* x, int32_t x_length, Array* y, int32_t y_length, Array* product);

}  // namespace demi
