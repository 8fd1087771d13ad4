// Lets a counted loop that only counts start at its last iteration. Each of its phis is an induction, it has no way out
// but its test, and whatever it stores goes to the same place each time, so only that iteration leaves a trace.
// After: blocks and edges are unchanged.
#include <algorithm>
#include <cstdlib>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace demi::jit {
namespace {

bool only_counts(const Loop& loop, const CountedLoop& counted) {
  auto is_traceless = [&](const Node* node) {
    if (node->is(Op::kStore))
      return !loop.defines(node->input(0)) && (node->index() == nullptr || !loop.defines(*node->index()));
    return node == counted.test || node->is(Op::kGoto) || node->is(Op::kPoll) || node->is_numberable();
  };
  return std::ranges::all_of(loop.header->phis, [&](Node* phi) { return as_induction(loop, *phi).has_value(); }) &&
         std::ranges::all_of(loop.blocks,
                             [&](const Block* block) { return std::ranges::all_of(block->nodes, is_traceless); });
}

void skip(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  Simplifier simplifier(graph);
  Preheader preheader(simplifier, loop);
  auto apply = [&](Op op, Node& left, Node& right) -> Node& { return simplifier.add(op, left.type, {&left, &right}); };
  auto convert = [&](Node& value, ValueType type) -> Node& {
    return value.type == type ? value : simplifier.add(Op::kConvert, type, {&value});
  };
  auto number = [&](int64_t value) -> Node& { return graph.constant(Type::kLong, value); };
  // The tested value gets so far without wrapping round, and still passes.
  Node& first = convert(apply(Op::kAdd, *counted.counter.start, graph.constant(counted.offset)), Type::kLong);
  Node& limit = convert(*counted.limit, Type::kLong);
  Node& distance = counted.counts_up() ? apply(Op::kSub, limit, first) : apply(Op::kSub, first, limit);
  Node& reach = apply(Op::kMax, apply(Op::kSub, distance, number(counted.is_inclusive() ? 0 : 1)), number(0));
  Node& skipped = apply(Op::kDiv, reach, number(std::abs(counted.counter.step->bits())));
  for (Node* phi : loop.header->phis) {
    Induction induction = *as_induction(loop, *phi);
    phi->inputs[0] = &apply(Op::kAdd, *induction.start, apply(Op::kMul, convert(skipped, phi->type), *induction.step));
  }
  // It goes round once, as the remainder of three would on average.
  leave_remainder(loop, loop.preheader().frequency, 3);
}

}  // namespace

bool skip_iterations(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    std::optional<CountedLoop> counted = loop.is_innermost && trip_count(loop) > 2 ? as_counted(loop) : std::nullopt;
    if (!counted || !counted->counter.step->is_constant() || !only_counts(loop, *counted)) continue;
    skip(graph, loop, *counted);
    changed = true;
  }
  return changed;
}

}  // namespace demi::jit
