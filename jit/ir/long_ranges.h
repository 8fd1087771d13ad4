// Stamps hold the ranges of ints only. That of a long is worked out when it is wanted, from the few nodes that make it.
#pragma once

#include <cstdint>

#include "jit/ir/simplifier.h"

namespace demi::jit {

struct LongRange {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  bool is_within(int64_t least, int64_t most) const { return low >= least && high <= most; }
};

// What is certain here of an int or a long.
LongRange long_range_of(const Simplifier& simplifier, const Node& value);
// Of a node that tells of overflow.
bool may_overflow(const Simplifier& simplifier, const Node& node);

}  // namespace demi::jit
