// A compilation makes and drops thousands of small vectors, far more than malloc keeps at hand for a thread.
#pragma once

namespace demi {

// From now on `delete` keeps small blocks for this thread's `new`. They are never given back, so it must not end.
void recycle_small_blocks();

}  // namespace demi
