#include "jit/passes/block_writer.h"

#include <algorithm>
#include <utility>

namespace demi::jit {

void BlockWriter::move_to(Block& block, size_t position, const Node& source) {
  block_ = &block;
  position_ = position;
  source_ = &source;
}

void BlockWriter::take_out(Node& node) {
  std::vector<Node*>& nodes = node.block->nodes;
  auto next = nodes.erase(std::ranges::find(nodes, &node));
  move_to(*node.block, next - nodes.begin(), node);
}

Node& BlockWriter::add(Node& node) {
  node.block = block_;
  block_->nodes.insert(block_->nodes.begin() + static_cast<ptrdiff_t>(position_++), &node);
  return node;
}

Node& BlockWriter::add(Op op, ValueType type, std::initializer_list<Node*> inputs, const Payload& payload) {
  Node& node = graph_.new_node(op, type, inputs, payload);
  node.origin = source_->origin;
  return add(node);
}

Node& BlockWriter::truth(const Comparison& comparison) {
  return add(Op::kSelect, Type::kInt, {comparison.left, comparison.right, &graph_.constant(1), &graph_.constant(0)},
             Choice{comparison.test});
}

void BlockWriter::finish() {
  if (!std::exchange(has_choices_, false)) return;
  for (Block* block : std::vector(graph_.blocks)) split(*block);
  graph_.analyze();
}

void BlockWriter::split(Block& block) {
  struct Open {
    Block* fork;
    // Null while the first side lasts.
    Block* first_end;
  };
  std::vector<Open> open;
  std::vector<Block*> successors = std::exchange(block.successors, {});
  const Node* last = &block.last();
  Block* here = &block;
  for (Node* node : std::exchange(block.nodes, {})) {
    append(*here, *node);
    if (node == last || !node->has(kEndsBlock)) continue;
    if (node->is(Op::kIf)) {
      for (float share : {node->probability(), 1 - node->probability()})
        add_edge(*here, graph_.new_block(here->frequency * share));
      open.push_back({here, nullptr});
      here = here->successors[0];
    } else if (open.back().first_end == nullptr) {
      open.back().first_end = std::exchange(here, open.back().fork->successors[1]);
    } else {
      Block& join = graph_.new_block(open.back().fork->frequency);
      add_edge(*open.back().first_end, join);
      add_edge(*std::exchange(here, &join), join);
      open.pop_back();
    }
  }
  for (Block* successor : successors) std::ranges::replace(successor->predecessors, &block, here);
  here->successors = std::move(successors);
}

}  // namespace demi::jit
