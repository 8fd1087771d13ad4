// Finding a graph's order, dominators and loops.
#include <algorithm>

#include "jit/ir/graph.h"

namespace demi::jit {
namespace {

constexpr uint32_t kUnreached = UINT32_MAX;

std::vector<Block*> reverse_postorder(const std::vector<Block*>& blocks) {
  for (Block* block : blocks) block->order = kUnreached;
  std::vector<Block*> order;
  std::vector<std::pair<Block*, size_t>> path{{blocks[0], blocks[0]->successors.size()}};
  blocks[0]->order = 0;
  while (!path.empty()) {
    auto& [block, unvisited] = path.back();
    if (unvisited == 0) {
      order.push_back(block);
      path.pop_back();
    } else if (Block* next = block->successors[--unvisited]; next->order == kUnreached) {
      next->order = 0;
      path.emplace_back(next, next->successors.size());
    }
  }
  std::reverse(order.begin(), order.end());
  for (uint32_t i = 0; i < order.size(); ++i) order[i]->order = i;
  return order;
}

// In a reducible graph the forward edges decide, so one sweep is enough.
void find_dominators(const std::vector<Block*>& order) {
  for (Block* block : order) {
    Block* dominator = nullptr;
    for (Block* predecessor : block->predecessors) {
      if (predecessor->order >= block->order) continue;
      dominator = dominator == nullptr ? predecessor : &dominator->common_dominator(*predecessor);
    }
    block->set_dominator(dominator);
    block->loop = nullptr;
  }
}

// Walks back from the latch. Inner loops were found first, and are crossed in one step.
void find_body(Loop& loop) {
  loop.header->loop = &loop;
  std::vector<Block*> pending{&loop.latch()};
  while (!pending.empty()) {
    Block& block = *pending.back();
    pending.pop_back();
    Loop* inner = block.loop;
    if (inner == nullptr) {
      block.loop = &loop;
      pending.insert(pending.end(), block.predecessors.begin(), block.predecessors.end());
      continue;
    }
    while (inner->parent != nullptr) inner = inner->parent;
    if (inner == &loop) continue;
    inner->parent = &loop;
    loop.is_innermost = false;
    pending.push_back(&inner->preheader());
  }
}

// `members` has, by header's id, a loop's own blocks and the headers of its children; the last entry is for no loop.
void place(const std::vector<std::vector<Block*>>& members, size_t group, std::vector<Block*>& placed) {
  for (Block* block : members[group]) {
    block->order = placed.size();
    placed.push_back(block);
    if (!block->is_loop_header()) continue;
    place(members, block->id, placed);
    block->loop->blocks = std::span(placed).subspan(block->order);
  }
}

}  // namespace

void Graph::analyze() {
  std::vector<Block*> order = reverse_postorder(blocks);
  for (Block* block : blocks) {
    while (block->order == kUnreached && !block->successors.empty()) remove_edge(*block, *block->successors.back());
  }
  find_dominators(order);
  loops.clear();
  for (size_t i = order.size(); i-- > 0;) {
    Block& block = *order[i];
    if (block.predecessors.size() == 2 && block.predecessors[1]->order >= block.order) {
      find_body(loops.emplace_front(Loop{&block}));
    }
  }
  for (Loop& loop : loops) loop.depth = loop.parent == nullptr ? 1 : loop.parent->depth + 1;
  if (loops.empty()) {
    blocks = std::move(order);
    return;
  }
  std::vector<std::vector<Block*>> members(block_count() + 1);
  for (Block* block : order) {
    const Loop* group = block->is_loop_header() ? block->loop->parent : block->loop;
    members[group == nullptr ? block_count() : group->header->id].push_back(block);
  }
  // The loops point into this while it fills, and then get copies that outlast new blocks.
  blocks.clear();
  blocks.reserve(order.size());
  place(members, block_count(), blocks);
  for (Loop& loop : loops) loop.blocks = keep(loop.blocks);
}

}  // namespace demi::jit
