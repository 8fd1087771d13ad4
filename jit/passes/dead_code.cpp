// Drops the nodes whose values nothing needs, cycles of phis among them.
// After: every node must stay, or leads to one that must. Blocks and edges are unchanged.
#include "jit/passes/passes.h"

namespace demi::jit {

bool remove_dead_code(Graph& graph) {
  std::vector<bool> is_needed(graph.node_count());
  std::vector<Node*> pending;
  auto need = [&](Node* node) {
    if (is_needed[node->id]) return;
    is_needed[node->id] = true;
    pending.push_back(node);
  };
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (node->has(kStays)) need(node);
    }
  }
  uint32_t visit = graph.new_visit();
  while (!pending.empty()) {
    Node& node = *pending.back();
    pending.pop_back();
    for (Node* input : node.inputs) need(input);
    for_each_unseen_slot(node.state, visit, need);
  }
  size_t removed = 0;
  auto is_dead = [&](const Node* node) { return !is_needed[node->id]; };
  for (Block* block : graph.blocks)
    removed += std::erase_if(block->phis, is_dead) + std::erase_if(block->nodes, is_dead);
  return removed != 0;
}

}  // namespace demi::jit
