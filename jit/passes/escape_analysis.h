// Finds the objects that need not be allocated, or only on paths that are rarer than their allocation.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "jit/ir/graph.h"

namespace demi::jit {

// An object that can live in registers from its origin until it passes one of its `escapes`.
struct LocalObject {
  // An allocation; or a phi whose inputs are all local objects that have not escaped, and that it alone goes on to
  // name.
  Node* origin;
  Class* klass;
  int32_t array_length;
  // What is ever stored, at offsets from the object's start. It is the same for objects that meet in a phi.
  std::vector<Access> fields{};
  std::vector<Node*> stores{};
  // Nodes with a state in which it can be allocated. Each dominates every use that can follow it, and finds it
  // unlocked.
  std::vector<Node*> escapes{};
  // How many times it is locked at the start of a block, by id; absent if none.
  std::unordered_map<uint32_t, int> locks{};
};

// The access's place in the object, if it has a fixed one.
std::optional<Access> field_of(const Node& access, const LocalObject& object);

// Before: dead code has been removed.
std::vector<LocalObject> find_local_objects(const Graph& graph);

}  // namespace demi::jit
