// Gives a predecessor its own copy of a small block whose test it decides or simplifies: the test of an inlined
// method's boolean, comparison or null-or-new result.
// After: such paths go straight to their successor, and the graph is simplified.
#include <algorithm>

#include "jit/ir/simplifier.h"
#include "jit/passes/merge_copier.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// What becomes of a block's test on the way from one predecessor.
enum class Outcome : uint8_t { kHolds, kFails, kSimpler, kUnchanged };

bool is_phi_of(const Node& value, const Block& block) { return value.is(Op::kPhi) && value.block == &block; }

// The input of the block's If that is one of its phis or the class of one, if the other input comes from elsewhere.
const Node* tested_phi(const Block& block) {
  if (!is_small_merge(block) || !block.last().is(Op::kIf) || block.last().input(1).block == &block) return nullptr;
  const Node& left = block.last().input(0);
  const Node& value = left.is(Op::kLoadClass) ? left.input(0) : left;
  return is_phi_of(value, block) ? &value : nullptr;
}

class JumpThreading {
 public:
  explicit JumpThreading(Graph& graph) : graph_(graph), simplifier_(graph), copier_(graph) {}

  bool run() {
    return copier_.sweep([&](Block& block) { return thread(block) || dissolve(block); });
  }

 private:
  Outcome outcome_for(Block& block, Node& value) {
    Comparison comparison = Comparison::of(block.last());
    if (comparison.left->is(Op::kLoadClass)) {
      if (!value.stamp.is_exact) return Outcome::kUnchanged;
      comparison.left = &graph_.constant(*value.stamp.klass);
    } else {
      comparison.left = &value;
    }
    simplifier_.block = &block;
    if (std::optional<bool> answer = simplifier_.decide(comparison)) return *answer ? Outcome::kHolds : Outcome::kFails;
    return comparison.left == &value || comparison.right == &value ? Outcome::kUnchanged : Outcome::kSimpler;
  }

  bool thread(Block& block) {
    const Node* phi = tested_phi(block);
    if (phi == nullptr) return false;
    std::array<Block*, 2> decided{};
    std::vector<Block*> copies;
    for (size_t i = block.predecessors.size(); i-- > 0;) {
      Outcome outcome = outcome_for(block, phi->input(i));
      if (outcome == Outcome::kUnchanged) continue;
      Block* simpler = nullptr;
      Block*& copy = outcome == Outcome::kSimpler ? simpler : decided.at(static_cast<size_t>(outcome));
      if (copy == nullptr) copies.push_back(copy = &copier_.copy_with_exits(block));
      copier_.redirect(block, i, *copy);
    }
    if (copies.empty()) return false;
    double holds = block.successors[0]->frequency - (decided[0] == nullptr ? 0 : decided[0]->frequency);
    double fails = block.successors[1]->frequency - (decided[1] == nullptr ? 0 : decided[1]->frequency);
    reweigh(block.last(), holds, fails);
    for (Block* copy : copies) copy->last().probability() = block.last().probability();
    for (size_t i = 0; i < decided.size(); ++i) {
      if (decided.at(i) != nullptr) keep_only_successor(graph_, *decided.at(i), *block.successors[i]);
    }
    return true;
  }

  // Profiles of different sites need not add up, so neither side is ever thought impossible.
  static void reweigh(Node& test, double holds, double fails) {
    if (holds + fails <= 0) return;
    test.probability() = static_cast<float>(
        std::clamp(holds / (holds + fails), tunables::kLeastProbability, 1 - tunables::kLeastProbability));
  }

  // A merge that only leads to a threadable one hides its inputs from that; the next round will see them.
  bool dissolve(Block& block) {
    if (!is_small_merge(block) || block.nodes.size() != 1 || block.successors.size() != 1) return false;
    Block& next = *block.successors[0];
    const Node* phi = tested_phi(next);
    if (phi == nullptr) return false;
    const Node& inner = phi->input(next.predecessor_index(block));
    auto is_useful = [&](Node* value) { return outcome_for(next, *value) != Outcome::kUnchanged; };
    if (!is_phi_of(inner, block) || std::ranges::none_of(inner.inputs, is_useful)) return false;
    while (block.predecessors.size() > 1)
      copier_.redirect(block, block.predecessors.size() - 1, copier_.copy_with_exits(block));
    return true;
  }

  Graph& graph_;
  // It only decides comparisons by the stamps of their inputs.
  Simplifier simplifier_;
  MergeCopier copier_;
};

}  // namespace

bool thread_jumps(Graph& graph) {
  int rounds = 0;
  for (; rounds < tunables::kThreadingRounds && JumpThreading(graph).run(); ++rounds) simplify(graph);
  return rounds > 0;
}

}  // namespace demi::jit
