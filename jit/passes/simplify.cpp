// Puts every node through the Simplifier again, now that other passes have learnt more.
// After: constants are folded, values are numbered, tests whose answers are known are gone with the code that they
//        skip, no phi has only one value or a twin, and a block with one successor is joined to it if that has no other
//        way in.
#include <algorithm>

#include "jit/ir/simplifier.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

class Simplification {
 public:
  explicit Simplification(Graph& graph) : graph_(graph), simplifier_(graph), is_live_(graph.block_count()) {}

  bool run() {
    while (remove_trivial_phis()) changed_ = true;
    for (Block* block : graph_.blocks) visit(*block);
    graph_.analyze();
    while (remove_trivial_phis()) changed_ = true;
    graph_.apply_replacements();
    if (join_blocks()) graph_.analyze();
    return changed_;
  }

 private:
  static bool remove_if_trivial(Node& phi) {
    Node* only = nullptr;
    for (Node* input : phi.inputs) {
      input = current(input);
      if (input == &phi || input == only) continue;
      if (only != nullptr) return false;
      only = input;
    }
    phi.replacement = only;
    return only != nullptr;
  }

  static void sharpen(Node& phi) {
    Stamp common = current(phi.inputs[0])->stamp;
    for (Node* input : phi.inputs) common = either(common, current(input)->stamp);
    phi.stamp = both(phi.stamp, common);
  }

  // Each load of one place may have made its own.
  void remove_twin_phis(Block& block) {
    std::vector<Node*>& phis = block.phis;
    for (size_t i = phis.size(); i-- > 1;) {
      auto is_twin = [&](const Node* other) {
        return std::ranges::equal(other->inputs, phis[i]->inputs, {}, current, current);
      };
      std::span<Node*> before = std::span(phis).first(i).last(std::min<size_t>(i, tunables::fact_search_steps));
      auto twin = std::ranges::find_if(before, is_twin);
      if (twin == before.end()) continue;
      phis[i]->replacement = *twin;
      phis.erase(phis.begin() + static_cast<ptrdiff_t>(i));
      changed_ = true;
    }
  }

  bool remove_trivial_phis() {
    size_t removed = 0;
    for (Block* block : graph_.blocks)
      removed += std::erase_if(block->phis, [](Node* phi) { return remove_if_trivial(*phi); });
    return removed != 0;
  }

  void visit(Block& block) {
    for (Block* predecessor : std::vector(block.predecessors)) {
      if (predecessor->order < block.order && !is_live_[predecessor->id]) remove_edge(*predecessor, block);
    }
    if (block.order != 0 && (block.predecessors.empty() || block.predecessors[0]->order >= block.order)) return;
    is_live_[block.id] = true;
    // Lost edges may have brought a nearer dominator.
    Block* dominator = block.order == 0 ? nullptr : block.predecessors[0];
    for (Block* predecessor : block.predecessors) {
      if (predecessor->order < block.order) dominator = &dominator->common_dominator(*predecessor);
    }
    block.set_dominator(dominator);
    simplifier_.block = &block;
    std::erase_if(block.phis, [](Node* phi) { return remove_if_trivial(*phi); });
    remove_twin_phis(block);
    for (Node* phi : block.phis) sharpen(*phi);
    simplifier_.assume_branch_taken();
    for (Node* node : std::exchange(block.nodes, {})) visit(*node);
    fold_choice(block);
  }

  void visit(Node& node) {
    for (Node*& input : node.inputs) input = current(input);
    simplifier_.origin = node.origin;
    node.block = nullptr;
    Node& value = simplifier_.add(node);
    if (&value != &node) node.replacement = &value;
    changed_ |= node.block == nullptr;
  }

  void fold_choice(Block& block) {
    if (const Node& last = block.last(); last.is(Op::kSwitch) && last.input(0).is_constant()) {
      // Only code that cannot run has an index outside the table.
      std::span<const uint16_t> table = last.as<JumpTable>().successors;
      keep_only_successor(graph_, block,
                          *block.successors[table[static_cast<size_t>(last.input(0).bits()) % table.size()]]);
      changed_ = true;
    }
    if (!block.last().is(Op::kIf)) return;
    Comparison comparison = Comparison::of(block.last());
    std::optional<bool> answer = simplifier_.decide(comparison);
    if (!answer) return;
    keep_only_successor(graph_, block, *block.successors[*answer ? 0 : 1]);
    changed_ = true;
  }

  bool join_blocks() {
    bool joined = false;
    for (Block* block : graph_.blocks) {
      while (block->successors.size() == 1 && block->last().is(Op::kGoto) &&
             block->successors[0]->predecessors.size() == 1) {
        Block& next = *block->successors[0];
        block->nodes.pop_back();
        for (Node* node : next.nodes) append(*block, *node);
        block->successors = std::exchange(next.successors, {});
        for (Block* successor : block->successors) std::ranges::replace(successor->predecessors, &next, block);
        joined = true;
      }
    }
    return joined;
  }

  Graph& graph_;
  Simplifier simplifier_;
  std::vector<bool> is_live_;
  bool changed_ = false;
};

}  // namespace

bool simplify(Graph& graph) { return Simplification(graph).run(); }

}  // namespace demi::jit
