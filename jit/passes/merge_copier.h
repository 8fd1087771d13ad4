// Gives some predecessors of a small merge their own copy of it.
#pragma once

#include <algorithm>

#include "jit/passes/editing.h"
#include "runtime/base/tunables.h"

namespace demi::jit {

inline bool is_small_merge(const Block& block) {
  return block.predecessors.size() > 1 && !block.is_loop_header() && !block.phis.empty() &&
         block.nodes.size() <= tunables::threaded_block_nodes;
}

class MergeCopier {
 public:
  explicit MergeCopier(Graph& graph) : graph_(graph), duplicator_(graph) {}

  // Offers each block to `change`, which says whether it has copied it, and then mends the graph.
  // The successors of a copied block are merges with critical edges until the end, and are left alone.
  template <typename Change>
  bool sweep(Change change) {
    std::vector<bool> is_touched(graph_.block_count());
    for (Block* block : std::vector(graph_.blocks)) {
      if (is_touched[block->id]) continue;
      std::vector<Block*> successors = block->successors;
      if (!change(*block)) continue;
      for (const Block* successor : successors) is_touched[successor->id] = true;
    }
    return duplicator_.finish();
  }

  Block& copy_with_exits(const Block& block) {
    Block& copy = duplicator_.copy(block, 0);
    for (Block* successor : block.successors) {
      duplicator_.add_edge_like(copy, *successor, *successor, successor->predecessor_index(block));
    }
    return copy;
  }

  // The copy does not test, but goes on to a block that has had only one predecessor.
  Block& copy_leading_to(const Block& block, Block& target) {
    Block& copy = duplicator_.copy(block, 0);
    copy.nodes.pop_back();
    append(copy, graph_.new_node(Op::kGoto, Type::kVoid));
    duplicator_.add_edge_like(copy, target, target, 0);
    return copy;
  }

  // Leads the predecessor at `index` to the copy instead.
  void redirect(Block& block, size_t index, Block& copy) {
    Block& predecessor = *block.predecessors[index];
    duplicator_.add_edge_like(predecessor, copy, block, index);
    remove_edge(predecessor, block);
    copy.frequency += predecessor.frequency;
    block.frequency = std::max(block.frequency - predecessor.frequency, 0.0);
  }

 private:
  Graph& graph_;
  Duplicator duplicator_;
};

}  // namespace demi::jit
