// A conditional expression in the graph.
#pragma once

#include <type_traits>
#include <vector>

#include "jit/frontend/builder.h"

namespace demi::jit {

// Builds `if_true()` where the comparison holds and `if_false()` elsewhere, and goes on after both. Each returns its
// value, or nothing.
template <typename IfTrue, typename IfFalse>
Node* choose(Builder& builder, const Comparison& comparison, double probability, IfTrue if_true, IfFalse if_false) {
  std::vector<Path> paths;
  auto take = [&](auto build) {
    if (builder.block == nullptr) return;
    Node* value = nullptr;
    if constexpr (std::is_void_v<decltype(build())>) {
      build();
    } else {
      value = build();
    }
    paths.push_back(builder.leave({value}));
  };
  Block* otherwise = builder.branch(comparison, probability);
  take(if_true);
  builder.block = otherwise;
  take(if_false);
  std::vector<Node*> merged = builder.merge(paths);
  return merged.empty() ? nullptr : merged[0];
}

}  // namespace demi::jit
