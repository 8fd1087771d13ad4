// Recognizing the phis of a loop that gather values in a way that does not depend on how they are grouped.
#pragma once

#include <optional>

#include "jit/ir/graph.h"

namespace demi::jit {

// Each iteration makes `phi * factor op something`. Only a sum, such as a polynomial hash, has a factor.
struct Reduction {
  Node* phi;
  Op op;
  uint64_t factor;
};

// Nothing in the loop but frame states may depend on the phi in any other way.
std::optional<Reduction> as_reduction(const Loop& loop, Node& phi);

}  // namespace demi::jit
