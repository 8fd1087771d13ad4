// BigInteger's products and squares, as compiled code makes the short ones.
#pragma once

#include "runtime/objects/object.h"

namespace demi {

// The product of the two lengths. The world cannot stop during multiply_magnitudes(), so it gets no more work.
// Fills the first x_length + y_length ints of `product`.
Array* multiply_magnitudes(Array* x, int32_t x_length, Array* y, int32_t y_length, Array* product);

}  // namespace demi
