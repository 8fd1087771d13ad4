// For a thread that makes and drops small blocks by the million, as the compiler's does.
#pragma once

namespace demi {

// From now on the calling thread keeps the small blocks that it deletes, for its own next uses of `new`.
void cache_small_blocks();

}  // namespace demi
