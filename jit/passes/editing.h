// What passes share when they change a graph: new edges, new states, and SSA form for values with several definitions.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "jit/ir/graph.h"

namespace demi::jit {

// An empty block with a Goto, which takes the place of the edge at both its ends.
Block& split_edge(Graph& graph, Block& from, Block& to);
void insert_before(Node& next, Node& node);
// Appended to the block, with an input for each predecessor that the caller fills.
Node& new_phi(Graph& graph, Block& block, ValueType type);
// The caller has just given the phi's block one more predecessor.
void add_phi_input(Graph& graph, Node& phi, Node& input);

// The type that a value has in the IR when memory holds it as `stored`.
inline Type widened(Type stored) { return size_shift(stored) < size_shift(Type::kInt) ? Type::kInt : stored; }

// Gives `map(value)` for a value of a state, and looks into Virtual nodes. One that would change is copied.
template <typename Map>
Node* map_state_value(Graph& graph, Node* value, Map& map) {
  if (value == nullptr || !value->is(Op::kVirtual)) return value == nullptr ? nullptr : map(value);
  Node* result = value;
  for (size_t i = 0; i < value->inputs.size(); ++i) {
    Node* field = map_state_value(graph, value->inputs[i], map);
    if (field == value->inputs[i]) continue;
    if (result == value) result = &graph.copy(*value);
    result->inputs[i] = field;
  }
  return result;
}

// A chain of states with each value mapped. It shares the part of the old chain that does not change.
template <typename Map>
FrameState* map_state(Graph& graph, FrameState* state, Map map) {
  if (state == nullptr) return nullptr;
  FrameState* result = state;
  auto changed = [&]() -> FrameState& { return *(result = result == state ? &graph.copy(*state) : result); };
  if (FrameState* caller = map_state(graph, state->caller, map); caller != state->caller) changed().caller = caller;
  if (Node* locked = map_state_value(graph, state->locked, map); locked != state->locked) changed().locked = locked;
  for (size_t i = 0; i < state->slots.size(); ++i) {
    if (Node* slot = map_state_value(graph, state->slots[i], map); slot != state->slots[i]) changed().slots[i] = slot;
  }
  return result;
}

// Maps a node's inputs and its state.
template <typename Map>
void map_uses(Graph& graph, Node& node, Map map) {
  for (Node*& input : node.inputs) input = map(input);
  node.state = map_state(graph, node.state, map);
}

// A value that is assigned in several blocks. Reading it adds the phis that this takes, perhaps with some that the
// simplify pass will drop. All definitions come before the first read, and every path to a read passes one.
class Variable {
 public:
  Variable(Graph& graph, ValueType type, const Stamp& stamp = {}) : graph_(&graph), type_(type), stamp_(stamp) {}

  // Its value at the end of the block.
  void define(const Block& block, Node& value) { definitions_[block.order] = &value; }
  Node& at_end(Block& block);
  Node& at_start(Block& block);

 private:
  bool needs_phi(const Block& block) const;

  Graph* graph_;
  ValueType type_;
  Stamp stamp_;
  // Both by the block's order.
  std::map<uint32_t, Node*> definitions_;
  std::unordered_map<uint32_t, Node*> at_start_;
};

// Copies blocks. The caller leads edges to the copies; finish() then makes each use see the right copy of its value.
class Duplicator {
 public:
  explicit Duplicator(Graph& graph) : graph_(graph) {}

  // The copy has no edges, and its phis have no inputs.
  Block& copy(const Block& block, double frequency);
  // Adds an edge along which the phis of `to` get what those of `model` get from its predecessor at `index`.
  void add_edge_like(Block& from, Block& to, const Block& model, size_t index);
  // Says whether anything was copied.
  bool finish();

 private:
  struct Family {
    Variable variable;
    // The member that the sweep has passed last.
    Node* latest = nullptr;
  };

  void split_critical_edges();
  void repair(Block& block);
  Family* family_of(const Node& node) { return node.id < family_of_.size() ? family_of_[node.id] : nullptr; }

  Graph& graph_;
  std::deque<Family> families_;
  // For each value that was copied, and each of its copies, by id.
  std::vector<Family*> family_of_;
  bool has_copied_ = false;
};

}  // namespace demi::jit
