// Gives a predecessor its own copy of a small block whose test it decides or simplifies, by the value that it brings or
// by the tests that it has passed: an inlined method's boolean, comparison or null-or-new result, or the class of a
// receiver that an earlier call has tested. The copy skips the further tests that the predecessor decides too.
// After: such paths go straight to their successor, and the graph is simplified.
#include <algorithm>

#include "jit/ir/simplifier.h"
#include "jit/passes/merge_copier.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

bool is_phi_of(const Node& value, const Block& block) { return value.is(Op::kPhi) && value.block == &block; }

size_t size_of(const Block& block) {
  return std::ranges::count_if(block.nodes, [](const Node* node) { return !node->is(Op::kCheckpoint); });
}

bool is_merge(const Block& block) { return block.predecessors.size() > 1 && !block.is_loop_header(); }

bool may_copy_for(const Block& merge, const Block& predecessor) {
  bool is_hot = predecessor.frequency >= tunables::hot_path_frequency;
  return size_of(merge) <= (is_hot ? tunables::threaded_hot_nodes : tunables::threaded_block_nodes);
}

// A way through merges: from a predecessor into the first, which is the last or leads straight to it.
struct Way {
  Block& from;
  const Block& first;
  const Block& last;

  Node* value_of(Node* value) const {
    if (&first != &last && is_phi_of(*value, last)) value = value->inputs[last.predecessor_index(first)];
    return is_phi_of(*value, first) ? value->inputs[first.predecessor_index(from)] : value;
  }
  bool defines(const Node& value) const { return value.block == &first || value.block == &last; }
};

class JumpThreading {
 public:
  explicit JumpThreading(Graph& graph)
      : graph_(graph), simplifier_(graph), copier_(graph), is_changed_(graph.block_count()) {}

  bool run() {
    for (Block* block : graph_.blocks) learn_tests(*block);
    return copier_.sweep([&](Block& block) {
      bool is_intact = is_merge(block) && !is_changed_[block.id];
      return is_intact && (block.last().is(Op::kIf) ? thread(block) : dissolve(block));
    });
  }

 private:
  struct Outcome {
    std::optional<bool> answer;
    // The test looks through the value that comes this way.
    bool is_simpler = false;
  };

  void learn_tests(Block& block) {
    simplifier_.block = &block;
    simplifier_.assume_branch_taken();
    for (const Node* node : block.nodes) {
      if (node->is(Op::kGuard)) simplifier_.assume(Comparison::of(*node));
    }
  }

  Outcome outcome_of(const Node& test, const Way& way) {
    // Nothing has been learnt about a copy.
    if (way.from.id >= is_changed_.size()) return {};
    simplifier_.block = &way.from;
    Node* tested = test.input(0).is(Op::kLoadClass) ? test.input(0).inputs[0] : test.inputs[0];
    Comparison comparison{test.test(), way.value_of(tested), way.value_of(test.inputs[1])};
    if (way.defines(*comparison.left) || way.defines(*comparison.right)) return {};
    bool is_brought = comparison.left != tested;
    if (!is_brought && way.from.frequency < tunables::threaded_frequency) return {};
    if (tested != test.inputs[0]) {
      Stamp known = simplifier_.stamp(*comparison.left);
      if (!known.is_exact && (is_brought || way.defines(test.input(0)))) return {};
      comparison.left = known.is_exact ? &graph_.constant(*known.klass) : test.inputs[0];
    }
    const Node* left = comparison.left;
    std::optional<bool> answer = simplifier_.decide(comparison);
    return {answer, is_brought && comparison.left != left && comparison.right != left};
  }

  // The blocks that the way is sure to pass after the merge, whose test it decides. All but the last only test.
  std::vector<Block*> follow(const Way& way, bool answer) {
    std::vector<Block*> passed{way.last.successors[answer ? 0 : 1]};
    for (;;) {
      const Block& block = *passed.back();
      bool only_tests = block.phis.empty() && size_of(block) == 1 && block.last().is(Op::kIf) && !is_changed_[block.id];
      std::optional<bool> next = only_tests ? outcome_of(block.last(), way).answer : std::nullopt;
      if (!next) return passed;
      passed.push_back(block.successors[*next ? 0 : 1]);
    }
  }

  bool thread(Block& block) {
    // By where they lead.
    std::vector<std::pair<Block*, Block*>> copies;
    std::array<double, 2> left{block.successors[0]->frequency, block.successors[1]->frequency};
    for (size_t i = block.predecessors.size(); i-- > 0;) {
      Way way{*block.predecessors[i], block, block};
      Outcome outcome = may_copy_for(block, way.from) ? outcome_of(block.last(), way) : Outcome{};
      if (!outcome.answer) {
        if (outcome.is_simpler)
          copier_.redirect(block, i, *copies.emplace_back(nullptr, &copier_.copy_with_exits(block)).second);
        continue;
      }
      std::vector<Block*> passed = follow(way, *outcome.answer);
      left.at(*outcome.answer ? 0 : 1) -= way.from.frequency;
      for (Block* skipped : std::span(passed).first(passed.size() - 1)) {
        skipped->frequency = std::max(skipped->frequency - way.from.frequency, 0.0);
      }
      auto known = std::ranges::find(copies, passed.back(), &std::pair<Block*, Block*>::first);
      if (known == copies.end())
        known = copies.emplace(known, passed.back(), &copier_.copy_leading_to(block, *passed.back()));
      copier_.redirect(block, i, *known->second);
    }
    if (!copies.empty()) reweigh(block.last(), left[0], left[1]);
    for (auto [target, copy] : copies) {
      if (target == nullptr) copy->last().probability() = block.last().probability();
      if (target != nullptr) is_changed_[target->id] = true;
    }
    return !copies.empty();
  }

  // Profiles of different sites need not add up, so neither side is ever thought impossible.
  static void reweigh(Node& test, double holds, double fails) {
    if (holds + fails <= 0) return;
    test.probability() = static_cast<float>(
        std::clamp(holds / (holds + fails), tunables::least_probability, 1 - tunables::least_probability));
  }

  // A merge that leads to a threadable one hides its predecessors from that; the next round will see them.
  bool dissolve(Block& block) {
    if (!block.last().is(Op::kGoto)) return false;
    Block& next = *block.successors[0];
    if (!is_merge(next) || !next.last().is(Op::kIf) || outcome_of(next.last(), {block, next, next}).answer)
      return false;
    bool has_copied = false;
    for (size_t i = block.predecessors.size(); i-- > 0 && block.predecessors.size() > 1;) {
      Way way{*block.predecessors[i], block, next};
      bool is_cheap =
          size_of(block) == 1 || (way.from.frequency >= tunables::hot_path_frequency && may_copy_for(block, way.from));
      Outcome outcome = is_cheap && may_copy_for(next, way.from) ? outcome_of(next.last(), way) : Outcome{};
      if (!outcome.answer && !outcome.is_simpler) continue;
      copier_.redirect(block, i, copier_.copy_with_exits(block));
      has_copied = true;
    }
    return has_copied;
  }

  Graph& graph_;
  // It only decides comparisons, by the tests that dominated each block before the sweep.
  Simplifier simplifier_;
  MergeCopier copier_;
  // By block id: a copy leads to it.
  std::vector<bool> is_changed_;
};

}  // namespace

bool thread_jumps(Graph& graph) {
  int rounds = 0;
  for (; rounds < tunables::threading_rounds && JumpThreading(graph).run(); ++rounds) simplify(graph);
  return rounds > 0;
}

}  // namespace demi::jit
