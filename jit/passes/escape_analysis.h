// Finds the objects that need not be allocated, or only on paths that are rarer than their allocation.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "jit/ir/graph.h"

namespace demi::jit {

// An object that can live in registers from its origin until it passes one of its `escapes`.
struct LocalObject {
  // An allocation or a Box; or a phi that alone goes on to name the local objects, not yet escaped, among its inputs.
  Node* origin;
  Class* klass;
  int32_t array_length;
  // Null unless it comes from valueOf.
  const Boxing* boxing = nullptr;
  // Whether it is a phi that may also be some other reference (see mixed_objects.h), and how often it is.
  bool is_mixed = false;
  double existing_share = 0;
  // What is ever stored, at offsets from the object's start. It is the same for objects that meet in a phi.
  std::vector<Access> fields{};
  std::vector<Node*> stores{};
  // Nodes with a state in which it can be allocated. Each dominates every use that can follow it, and finds it
  // unlocked.
  std::vector<Node*> escapes{};
  // How many times it is locked at the start of a block, by id; absent if none.
  std::unordered_map<uint32_t, int> locks{};

  bool is_like(const LocalObject& other) const {
    return klass == other.klass && array_length == other.array_length &&
           (boxing == nullptr) == (other.boxing == nullptr);
  }
};

struct LocalObjects {
  std::vector<LocalObject> objects;
  // Once these are gone, it may be worth looking again.
  bool has_mixed_phis = false;
};

inline bool makes_object(const Node& node) { return is_allocation(node) || node.is(Op::kBox); }

// The access's place in the object, if it has a fixed one.
std::optional<Access> field_of(const Node& access, const LocalObject& object);

// Before: dead code has been removed.
LocalObjects find_local_objects(const Graph& graph);

}  // namespace demi::jit
