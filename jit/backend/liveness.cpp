#include "jit/backend/liveness.h"

#include <algorithm>
#include <numeric>

#include "jit/backend/registers.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// Of the frequency of its loop, or of the method's entry.
double share_of(const Block& block) {
  return block.frequency / (block.loop == nullptr ? 1 : block.loop->header->frequency);
}

size_t bank_of(const Node& value) { return is_in_float_register(value.type) ? 1 : 0; }

// Calls `visit(Node&)` for what the phis of the block's successor take from it.
template <typename Visit>
void for_each_phi_input(const Block& block, Visit visit) {
  if (block.successors.size() != 1 || block.successors[0]->phis.empty()) return;
  size_t index = block.successors[0]->predecessor_index(block);
  for (const Node* phi : block.successors[0]->phis) visit(phi->input(index));
}

}  // namespace

Liveness::Liveness(Graph& graph) : graph_(graph), blocks_(graph.block_count()), indexes_(graph.node_count()) {
  for (Block* block : graph.blocks) {
    for (const auto* list : {&block->phis, &block->nodes}) {
      for (Node* node : *list) {
        if (!is_value(*node)) continue;
        indexes_[node->id] = values_.size();
        values_.push_back(node);
      }
    }
  }
  choose_order();
  find_uses();
  find_live_sets();
}

void Liveness::choose_order() {
  for (Block* block : graph_.blocks) {
    auto is_warm = [&](const Block* before) { return before->order < block->order && !is_cold(*before); };
    bool is_rare_choice = block->predecessors.size() == 1 && block->dominator->successors.size() > 1 &&
                          block->loop == block->dominator->loop && share_of(*block) < tunables::cold_share &&
                          block->frequency < block->dominator->frequency * tunables::usual_share;
    blocks_[block->id].is_cold =
        block->order != 0 && (is_rare_choice || std::ranges::none_of(block->predecessors, is_warm));
  }
  order_ = graph_.blocks;
  std::stable_partition(order_.begin(), order_.end(), [&](const Block* block) { return !is_cold(*block); });
  uint32_t position = 0;
  for (Block* block : order_) {
    blocks_[block->id].start = position;
    position = end_of(*block) + 1;
    for (Loop* loop = block->loop; loop != nullptr && is_cold(*loop->header) == is_cold(*block); loop = loop->parent) {
      blocks_[loop->header->id].loop_end = end_of(*block);
    }
  }
  deaths_end_.resize(position + 1);
}

void Liveness::find_uses() {
  std::vector<std::pair<uint32_t, uint32_t>> found;
  first_use_.resize(values_.size() + 1);
  for (Block* block : order_) {
    uint32_t position = start_of(*block);
    auto use = [&](const Node& input) {
      if (!is_value(input)) return;
      found.emplace_back(index_of(input), position);
      ++first_use_[index_of(input)];
    };
    for (const Node* node : block->nodes) {
      ++position;
      for (const Node* input : node->inputs) use(*input);
      if (node->is(Op::kCall) && (is_cold(*block) || share_of(*block) >= tunables::usual_share))
        calls_.push_back(position);
    }
    for_each_phi_input(*block, use);
  }
  std::partial_sum(first_use_.begin(), first_use_.end(), first_use_.begin());
  uses_.resize(found.size());
  for (size_t i = found.size(); i-- > 0;) uses_[--first_use_[found[i].first]] = found[i].second;
}

// In a reducible graph, one backward sweep misses only what is live into a loop, which is then live all through it.
void Liveness::find_live_sets() {
  for (size_t i = graph_.blocks.size(); i-- > 0;) {
    Block& block = *graph_.blocks[i];
    ValueSet live(values_.size());
    for (const Block* successor : block.successors) {
      if (successor->order > block.order) live |= live_in(*successor);
    }
    for_each_phi_input(block, [&](const Node& input) {
      if (is_value(input)) live.insert(index_of(input));
    });
    blocks_[block.id].live_out = live;
    scan(block, live, false);
    blocks_[block.id].live_in = live;
    if (!block.is_loop_header()) continue;
    for (const Block* member : block.loop->blocks) {
      blocks_[member->id].live_in |= live;
      blocks_[member->id].live_out |= live;
    }
  }
  for (size_t i = order_.size(); i-- > 0;) {
    ValueSet live = live_out(*order_[i]);
    scan(*order_[i], live, true);
  }
}

// Turns what is live after the block into what is live before it.
void Liveness::scan(Block& block, ValueSet& live, bool notes_deaths) {
  std::array<int, 2> count{};
  std::array<int, 2> most{};
  bool counts = notes_deaths && block.loop != nullptr && !is_cold(block);
  if (counts) live.for_each([&](size_t index) { ++count[bank_of(*values_[index])]; });
  auto use = [&](Node& value) {
    if (!is_value(value) || live.contains(index_of(value))) return;
    live.insert(index_of(value));
    ++count[bank_of(value)];
    if (notes_deaths) deaths_.push_back(&value);
  };
  auto define = [&](Node& node) {
    if (!is_value(node)) return;
    use(node);
    live.erase(index_of(node));
    --count[bank_of(node)];
  };
  uint32_t visit = graph_.new_visit();
  for (size_t i = block.nodes.size(); i-- > 0;) {
    Node& node = *block.nodes[i];
    most = {std::max(most[0], count[0]), std::max(most[1], count[1])};
    define(node);
    for (Node* input : node.inputs) use(*input);
    for_each_unseen_slot(node.state, visit, [&](Node* value) { for_each_state_value(*value, use); });
    deaths_end_[start_of(block) + 1 + i] = deaths_.size();
  }
  for (Node* phi : block.phis) define(*phi);
  deaths_end_[start_of(block)] = deaths_.size();
  for (Loop* loop = block.loop; counts && loop != nullptr; loop = loop->parent) {
    std::array<int, 2>& known = blocks_[loop->header->id].loop_pressure;
    known = {std::max(known[0], most[0]), std::max(known[1], most[1])};
  }
}

std::span<Node* const> Liveness::dying_at(uint32_t position) const {
  return {deaths_.data() + deaths_end_[position + 1], deaths_.data() + deaths_end_[position]};
}

uint32_t Liveness::next_use(const Node& value, uint32_t position) const {
  auto end = uses_.begin() + first_use_[index_of(value) + 1];
  auto found = std::lower_bound(uses_.begin() + first_use_[index_of(value)], end, position);
  return found == end ? kNever : *found;
}

uint32_t Liveness::next_call(uint32_t position) const {
  auto found = std::lower_bound(calls_.begin(), calls_.end(), position);
  return found == calls_.end() ? kNever : *found;
}

}  // namespace demi::jit
