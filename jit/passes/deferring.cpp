// Leaves int arithmetic that only frame states need to deoptimization: the counter of each unrolled iteration, or a
// result that the interpreter would have on its stack although the compiled code has folded its use away.
// After: such nodes are in no block, and have Node::is_deferred. Only another of them takes one, as its first input.
#include <algorithm>

#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

struct Uses {
  bool is_input = false;
  // A state names it in another block, or in one with a call. Keeping two values so long could cost more than it saves.
  bool is_far = false;
  // The longest chain of deferred nodes that starts from it.
  int chain = 0;
};

std::vector<Uses> find_uses_by_phis_and_states(Graph& graph) {
  std::vector<Uses> uses(graph.node_count());
  auto take = [&](const Node& value) { uses[value.id].is_input = true; };
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) {
      for (const Node* input : phi->inputs) take(*input);
    }
    bool has_call = std::ranges::any_of(block->nodes, [](const Node* node) { return is_call(*node); });
    uint32_t visit = graph.new_visit();
    for (const Node* node : block->nodes) {
      for_each_unseen_slot(node->state, visit, [&](Node* value) {
        if (value->is(Op::kVirtual)) for_each_state_value(*value, take);
        uses[value->id].is_far |= has_call || value->block != block;
      });
    }
  }
  return uses;
}

}  // namespace

bool defer_arithmetic(Graph& graph) {
  std::vector<Uses> uses = find_uses_by_phis_and_states(graph);
  size_t deferred = 0;
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block& block = *graph.blocks[i];
    for (size_t at = block.nodes.size(); at-- > 0;) {
      Node& node = *block.nodes[at];
      Uses own = uses[node.id];
      node.is_deferred = !own.is_input && own.chain < tunables::deferred_chain && node.type == Type::kInt &&
                         std::ranges::count(kDeferrable, node.op) != 0 && (!own.is_far || node.input(1).is_constant());
      for (const Node* input : node.inputs.subspan(node.is_deferred ? 1 : 0)) uses[input->id].is_input = true;
      if (!node.is_deferred) continue;
      Uses& left = uses[node.input(0).id];
      left.is_far |= own.is_far || node.input(0).block != &block;
      left.chain = std::max(left.chain, own.chain + 1);
      node.block = nullptr;
    }
    deferred += std::erase_if(block.nodes, [](const Node* node) { return node->is_deferred; });
  }
  return deferred != 0;
}

}  // namespace demi::jit
