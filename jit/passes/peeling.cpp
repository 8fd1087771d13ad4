// Copies the first iteration of a loop in front of it, if the loop replaces some object with a new one each time round
// but starts with one from elsewhere, as `sum = sum.plus(x)` does from a constant. Escape analysis then sees only new
// objects meet at the header.
// After: the graph is simplified.
#include <algorithm>

#include "jit/passes/editing.h"
#include "jit/passes/passes.h"
#include "jit/passes/tunables.h"

namespace demi::jit {
namespace {

bool is_only_read(const Loop& loop, const Node& object) {
  auto lets_escape = [&](const Node* node) {
    bool only_looks = node->is(Op::kLoad) || node->is(Op::kLoadClass) || node->is(Op::kGuard) || node->is(Op::kIf);
    bool initializes = node->is(Op::kStore) && &node->stored() != &object;
    return !only_looks && !initializes && std::ranges::count(node->inputs, &object) != 0;
  };
  return std::ranges::none_of(loop.blocks,
                              [&](const Block* block) { return std::ranges::any_of(block->nodes, lets_escape); });
}

bool is_worth_peeling(const Loop& loop) {
  size_t size = 0;
  for (const Block* block : loop.blocks) size += block->nodes.size();
  auto accumulates = [&](const Node* phi) {
    return phi->input(1).is(Op::kNew) && !phi->input(0).is(Op::kNew) && is_only_read(loop, *phi) &&
           is_only_read(loop, phi->input(1));
  };
  return loop.is_innermost && size <= tunables::kPeeledNodes && std::ranges::any_of(loop.header->phis, accumulates);
}

void peel(Duplicator& duplicator, const Loop& loop) {
  Block& header = *loop.header;
  Block& preheader = loop.preheader();
  std::vector<Block*> copies;
  for (const Block* block : loop.blocks) {
    copies.push_back(&duplicator.copy(*block, block->frequency * preheader.frequency / header.frequency));
  }
  auto copy_of = [&](const Block& block) -> Block& { return *copies[block.order - header.order]; };
  duplicator.add_edge_like(preheader, copy_of(header), header, 0);
  for (const Block* block : loop.blocks) {
    for (Block* next : block->successors) {
      Block& target = loop.contains(*next) && next != &header ? copy_of(*next) : *next;
      duplicator.add_edge_like(copy_of(*block), target, *next, next->predecessor_index(*block));
    }
  }
  // The latch's copy becomes the preheader, and its poll has the state that starts the loop.
  remove_edge(preheader, header);
  std::swap(header.predecessors[0], header.predecessors[1]);
  for (Node* phi : header.phis) std::swap(phi->inputs[0], phi->inputs[1]);
  for (Node* node : loop.preheader().nodes) {
    if (node->is(Op::kPoll)) node->op = Op::kCheckpoint;
  }
}

}  // namespace

bool peel_loops(Graph& graph) {
  Duplicator duplicator(graph);
  for (const Loop& loop : graph.loops) {
    if (is_worth_peeling(loop)) peel(duplicator, loop);
  }
  if (!duplicator.finish()) return false;
  simplify(graph);
  return true;
}

}  // namespace demi::jit
