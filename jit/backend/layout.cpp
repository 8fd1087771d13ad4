#include "jit/backend/layout.h"

#include <algorithm>

#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

class Layout {
 public:
  Layout(const Graph& graph, const Liveness& liveness)
      : graph_(graph), liveness_(liveness), is_placed_(graph.block_count()) {}

  std::vector<Block*> run() {
    place_region(graph_.blocks, nullptr);
    for (Block* block : graph_.blocks) place_chain(block, block->loop, true);
    return std::move(placed_);
  }

 private:
  // The likeliest path first, then the rest of the region's own blocks and its loops.
  void place_region(std::span<Block* const> blocks, const Loop* loop) {
    for (Block* block : blocks) {
      if (!liveness_.is_cold(*block)) place_chain(block, loop, false);
    }
  }

  void place_chain(Block* block, const Loop* loop, bool takes_cold) {
    while (block != nullptr && !is_placed_[block->id]) {
      if (block->is_loop_header() && block->loop != loop && !takes_cold) return place_loop(*block->loop, loop);
      is_placed_[block->id] = true;
      placed_.push_back(block);
      block = likeliest(block->successors, loop, takes_cold);
    }
  }

  // Falling into it would save no jump.
  bool only_leads_back(const Block& block) const {
    return block.nodes.size() == 1 && block.last().is(Op::kGoto) && is_placed_[block.successors[0]->id] &&
           !block.successors[0]->is_loop_header();
  }

  Block* likeliest(const std::vector<Block*>& candidates, const Loop* loop, bool takes_cold) const {
    Block* best = nullptr;
    for (Block* next : candidates) {
      if (is_placed_[next->id] || (liveness_.is_cold(*next) && !takes_cold)) continue;
      if (loop != nullptr && !loop->contains(*next)) continue;
      if (candidates.size() > 1 && only_leads_back(*next)) continue;
      if (best == nullptr || next->frequency > best->frequency) best = next;
    }
    return best;
  }

  void place_loop(const Loop& loop, const Loop* outer) {
    auto start = static_cast<ptrdiff_t>(placed_.size());
    place_region(loop.blocks, &loop);
    rotate(loop, start);
    std::vector<Block*> exits;
    for (const Block* block : loop.blocks) {
      std::ranges::copy_if(block->successors, std::back_inserter(exits),
                           [&](const Block* next) { return !loop.contains(*next); });
    }
    place_chain(likeliest(exits, outer, false), outer, false);
  }

  // Puts the latch directly before the header, so that going round takes no jump of its own. The loop is then entered
  // by a jump, and is closed by the header's test.
  void rotate(const Loop& loop, ptrdiff_t start) {
    auto header = placed_.begin() + start;
    auto latch = std::find(header, placed_.end(), &loop.latch());
    auto leaves = [&](const Block* next) { return !loop.contains(*next); };
    if (loop.header->frequency < tunables::rotated_rounds * loop.preheader().frequency) return;
    if (latch == placed_.end() || latch == header || std::ranges::none_of(loop.header->successors, leaves)) return;
    if (loop.latch().nodes.size() == 1 && std::ranges::any_of(loop.latch().predecessors[0]->successors, leaves)) return;
    std::rotate(header, header + 1, latch + 1);
    // The less likely paths go before the body, and the way out follows the header.
    std::rotate(header, latch + 1, placed_.end());
  }

  const Graph& graph_;
  const Liveness& liveness_;
  std::vector<bool> is_placed_;
  std::vector<Block*> placed_;
};

}  // namespace

std::vector<Block*> lay_out(const Graph& graph, const Liveness& liveness) { return Layout(graph, liveness).run(); }

}  // namespace demi::jit
