#include "jit/passes/editing.h"

#include <algorithm>

#include "runtime/base/fatal.h"

namespace demi::jit {

Block& split_edge(Graph& graph, Block& from, Block& to) {
  Block& middle = graph.new_block(std::min(from.frequency, to.frequency));
  append(middle, graph.new_node(Op::kGoto, Type::kVoid));
  middle.predecessors = {&from};
  middle.successors = {&to};
  std::ranges::replace(from.successors, &to, &middle);
  std::ranges::replace(to.predecessors, &from, &middle);
  return middle;
}

void insert_before(Node& next, Node& node) {
  node.block = next.block;
  node.block->nodes.insert(std::ranges::find(node.block->nodes, &next), &node);
}

Node& new_phi(Graph& graph, Block& block, ValueType type) {
  Node& phi = graph.new_node(Op::kPhi, type);
  phi.inputs = graph.allocate<Node*>(block.predecessors.size());
  append(block, phi);
  return phi;
}

void add_phi_input(Graph& graph, Node& phi, Node& input) {
  std::span<Node*> inputs = graph.allocate<Node*>(phi.inputs.size() + 1);
  *std::ranges::copy(phi.inputs, inputs.begin()).out = &input;
  phi.inputs = inputs;
}

// The blocks on the paths from a block's dominator to it lie between the two in the order, or in the loop it heads.
bool Variable::needs_phi(const Block& block) const {
  if (block.predecessors.size() == 1) return false;
  auto next = definitions_.upper_bound(block.dominator->order);
  size_t end = block.order + (block.is_loop_header() ? block.loop->blocks.size() : 0);
  return next != definitions_.end() && next->first < end;
}

Node& Variable::at_end(Block& block) {
  auto definition = definitions_.find(block.order);
  return definition != definitions_.end() ? *definition->second : at_start(block);
}

Node& Variable::at_start(Block& block) {
  for (Block* upper = &block;; upper = upper->dominator) {
    DEMI_CHECK(upper->dominator != nullptr);
    if (auto known = at_start_.find(upper->order); known != at_start_.end()) {
      return *(at_start_[block.order] = known->second);
    }
    if (needs_phi(*upper)) {
      Node& phi = new_phi(*graph_, *upper, type_);
      phi.stamp = stamp_;
      at_start_[upper->order] = &phi;
      for (size_t i = 0; i < phi.inputs.size(); ++i) phi.inputs[i] = &at_end(*upper->predecessors[i]);
      return phi;
    }
    if (auto definition = definitions_.find(upper->dominator->order); definition != definitions_.end()) {
      return *(at_start_[block.order] = definition->second);
    }
  }
}

Block& Duplicator::copy(const Block& block, double frequency) {
  has_copied_ = true;
  Block& twin = graph_.new_block(frequency);
  for (const std::vector<Node*>* nodes : {&block.phis, &block.nodes}) {
    for (Node* node : *nodes) {
      Node& copied = graph_.copy(*node);
      append(twin, copied);
      if (copied.is(Op::kPhi)) copied.inputs = {};
      if (node->type == Type::kVoid) continue;
      family_of_.resize(graph_.node_count());
      Family*& family = family_of_[node->id];
      if (family == nullptr) family = &families_.emplace_back(Family{Variable(graph_, node->type, node->stamp)});
      family_of_[copied.id] = family;
    }
  }
  return twin;
}

void Duplicator::add_edge_like(Block& from, Block& to, const Block& model, size_t index) {
  add_edge(from, to);
  for (size_t i = 0; i < to.phis.size(); ++i) add_phi_input(graph_, *to.phis[i], model.phis[i]->input(index));
}

bool Duplicator::finish() {
  if (!has_copied_) return false;
  split_critical_edges();
  graph_.analyze();
  for (Block* block : graph_.blocks) {
    for (const std::vector<Node*>* nodes : {&block->phis, &block->nodes}) {
      for (Node* node : *nodes) {
        if (Family* family = family_of(*node)) family->variable.define(*block, *node);
      }
    }
  }
  for (Block* block : graph_.blocks) repair(*block);
  return true;
}

void Duplicator::split_critical_edges() {
  for (Block* block : std::vector(graph_.blocks)) {
    if (block->successors.size() < 2) continue;
    for (size_t i = 0; i < block->successors.size(); ++i) {
      if (block->successors[i]->predecessors.size() == 1) continue;
      Block& middle = split_edge(graph_, *block, *block->successors[i]);
      const Node& choice = block->last();
      middle.frequency = block->frequency * (!choice.is(Op::kIf) ? 1.0 / static_cast<double>(block->successors.size())
                                             : i == 0            ? choice.probability()
                                                                 : 1 - choice.probability());
      // An object may escape into a phi along this edge alone.
      const Node& first = *middle.successors[0]->nodes[0];
      if (first.is(Op::kCheckpoint)) insert_at_end(middle, graph_.copy(first));
    }
  }
}

void Duplicator::repair(Block& block) {
  // Reading a variable may add phis.
  for (Node* phi : std::vector(block.phis)) {
    if (Family* family = family_of(*phi)) family->latest = phi;
    for (size_t i = 0; i < phi->inputs.size(); ++i) {
      if (Family* family = family_of(phi->input(i))) phi->inputs[i] = &family->variable.at_end(*block.predecessors[i]);
    }
  }
  for (Node* node : block.nodes) {
    map_uses(graph_, *node, [&](Node* value) {
      Family* family = family_of(*value);
      if (family == nullptr) return value;
      bool is_local = family->latest != nullptr && family->latest->block == &block;
      return is_local ? family->latest : &family->variable.at_start(block);
    });
    if (Family* family = family_of(*node)) family->latest = node;
  }
}

}  // namespace demi::jit
