// Turns a branch that only chooses between cheap values into Select nodes, if it would be mispredicted often; and into
// Min, Max or a flag's value however it is predicted. So it does if the branch may be all that keeps a loop from
// vectors.
#include <algorithm>

#include "jit/ir/simplifier.h"
#include "jit/ir/target.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// How many nodes must run needlessly if the arm always runs; nothing if it may not.
std::optional<size_t> cost_of(const Block& arm) {
  if (!arm.last().is(Op::kGoto)) return std::nullopt;
  size_t cost = 0;
  for (const Node* node : std::span(arm.nodes).first(arm.nodes.size() - 1)) {
    if (node->is(Op::kCheckpoint)) continue;
    if (node->has(~(kCommutes | kTests)) || node->is(Op::kCallPure) || node->is(Op::kSqrt)) return std::nullopt;
    ++cost;
  }
  return cost;
}

// Min or Max, if that is what choosing so amounts to.
std::optional<Op> as_extremum(const Comparison& comparison, const Node* if_true, const Node* if_false) {
  auto [test, left, right] = comparison;
  bool is_ordering = test.condition >= Condition::kLess && test.condition <= Condition::kLessOrEqual;
  if (!is_ordering || left->is_floating() || std::minmax<const Node*>(left, right) != std::minmax(if_true, if_false)) {
    return std::nullopt;
  }
  bool is_less = test.condition == Condition::kLess || test.condition == Condition::kLessOrEqual;
  return is_less == (if_true == left) ? Op::kMin : Op::kMax;
}

bool has_only_adjacent_accesses(const Loop& loop) {
  return std::ranges::all_of(loop.blocks, [&](const Block* block) {
    return std::ranges::all_of(block->nodes, [&](const Node* node) {
      if (!is_element_access(*node)) return !node->has(kReads | kWrites | kBarrier | kSafepoint) && !is_call(*node);
      return node->access().type != Type::kRef && is_one_element(stride_of(loop, LinearSum(node->index())));
    });
  });
}

// Whether it is known without waiting for an earlier iteration, as far as can be seen in a few steps.
bool is_independent(const Loop& loop, Node& value, int depth = 6) {
  if (!loop.defines(value) || is_access(value)) return true;
  if (value.is(Op::kPhi)) return as_induction(loop, value).has_value();
  return depth > 0 &&
         std::ranges::all_of(value.inputs, [&](Node* input) { return is_independent(loop, *input, depth - 1); });
}

// If the loop stays scalar after all, a move by such a test still lengthens no chain by much.
bool stands_in_way_of_vectors(const Node& test) {
  const Loop* loop = test.block->loop;
  return loop != nullptr && loop->is_innermost && trip_count(*loop) >= tunables::vector_rounds * vector_bytes() &&
         size_of(*loop) <= tunables::vectorized_nodes && is_independent(*loop, test.input(0)) &&
         is_independent(*loop, test.input(1)) && has_only_adjacent_accesses(*loop);
}

class Diamond {
 public:
  Diamond(Graph& graph, Block& top)
      : graph_(graph), top_(top), test_(top.last()), first_(*top.successors[0]), second_(*top.successors[1]) {}

  bool convert() {
    std::optional<size_t> first_cost = cost_of(first_);
    std::optional<size_t> second_cost = cost_of(second_);
    if (!first_cost || !second_cost || first_.successors != second_.successors || test_.test().is_instance_test() ||
        !pays(*first_cost + *second_cost)) {
      return false;
    }
    Block& merge = *first_.successors[0];
    top_.nodes.pop_back();
    for (Block* arm : {&first_, &second_}) {
      for (Node* node : arm->nodes) {
        if (!node->has(kStays)) append(top_, *node);
      }
    }
    for (Node* phi : merge.phis) {
      Node*& if_true = phi->inputs[merge.predecessor_index(first_)];
      if_true = &choose(*if_true, phi->input(merge.predecessor_index(second_)));
    }
    remove_edge(second_, merge);
    std::ranges::replace(merge.predecessors, &first_, &top_);
    first_.successors.clear();
    top_.successors = {&merge};
    append(top_, first_.last());
    return true;
  }

 private:
  bool pays(size_t cost) const {
    const Block& merge = *first_.successors[0];
    size_t selects = 0;
    bool is_plain = cost == 0;
    bool has_moves = true;
    for (const Node* phi : merge.phis) {
      const Node* if_true = phi->inputs[merge.predecessor_index(first_)];
      const Node* if_false = phi->inputs[merge.predecessor_index(second_)];
      if (if_true == if_false) continue;
      // The processor chooses between floating values only by a test of the same type.
      has_moves &= !phi->is_floating() || phi->type == test_.input(0).type;
      ++selects;
      is_plain &= (if_true->is_constant() && if_false->is_constant()) ||
                  as_extremum(Comparison::of(test_), if_true, if_false).has_value();
    }
    bool is_unpredictable = std::min(test_.probability(), 1 - test_.probability()) >= tunables::unpredictable_share;
    return cost <= tunables::speculated_nodes && selects <= tunables::selects_per_branch &&
           ((has_moves && (is_unpredictable || (is_plain && selects <= 1))) || stands_in_way_of_vectors(test_));
  }

  Node& choose(Node& if_true, Node& if_false) {
    if (&if_true == &if_false) return if_true;
    std::optional<Op> extremum = as_extremum(Comparison::of(test_), &if_true, &if_false);
    Node& choice = extremum ? graph_.new_node(*extremum, if_true.type, {&if_true, &if_false})
                            : graph_.new_node(Op::kSelect, if_true.type,
                                              {test_.inputs[0], test_.inputs[1], &if_true, &if_false}, test_.payload);
    choice.stamp = either(if_true.stamp, if_false.stamp);
    choice.origin = test_.origin;
    append(top_, choice);
    return choice;
  }

  Graph& graph_;
  Block& top_;
  const Node& test_;
  Block& first_;
  Block& second_;
};

}  // namespace

bool make_selects(Graph& graph) {
  bool changed = false;
  // Backwards, so that an inner diamond has become an arm of the outer one.
  for (auto block = graph.blocks.rbegin(); block != graph.blocks.rend(); ++block) {
    changed |= (*block)->last().is(Op::kIf) && Diamond(graph, **block).convert();
  }
  if (changed) graph.analyze();
  return changed;
}

}  // namespace demi::jit
