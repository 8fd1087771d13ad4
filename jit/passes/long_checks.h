// Checks of a long that each iteration of a counted loop moves by a constant, as an offset into a memory segment does.
#pragma once

#include "jit/passes/counter_range.h"

namespace demi::jit {

// Says whether predicates now make the guard needless. It tests that the long is below an invariant, or that its low
// bits are zero, and is below the loop's test.
bool predicate_long_check(CounterRange& range, const Loop& loop, const CountedLoop& counted, const Node& guard);

}  // namespace demi::jit
