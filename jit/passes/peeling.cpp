// Copies iterations of a small loop in front of it: all of them if they are few and their number is constant, which
// gives small arrays constant indexes; or the first, if the loop replaces an object with a new one each time round but
// starts with one from elsewhere, as `sum = sum.plus(x)` does from a constant. Both help escape analysis.
// After: the graph is simplified.
#include <algorithm>

#include "jit/passes/editing.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

bool is_only_read(const Loop& loop, const Node& object) {
  auto lets_escape = [&](const Node* node) {
    bool only_looks = node->is(Op::kLoad) || node->is(Op::kLoadClass) || node->is(Op::kGuard) || node->is(Op::kIf);
    bool initializes = node->is(Op::kStore) && &node->stored() != &object;
    return !only_looks && !initializes && std::ranges::count(node->inputs, &object) != 0;
  };
  return std::ranges::none_of(loop.blocks,
                              [&](const Block* block) { return std::ranges::any_of(block->nodes, lets_escape); });
}

// How many times the loop's test runs, if that is known and no more than `most`; else zero.
size_t count_tests(const Loop& loop, size_t most) {
  std::optional<CountedLoop> counted = as_counted(loop);
  if (!counted || !counted->counter.start->is_constant() || !counted->counter.step->is_constant() ||
      !counted->limit->is_constant()) {
    return 0;
  }
  int64_t tested = counted->counter.start->bits() + counted->offset;
  for (size_t tests = 1; tests <= most; ++tests, tested += counted->counter.step->bits()) {
    if (!holds(counted->condition, static_cast<int32_t>(tested), counted->limit->bits())) return tests;
  }
  return 0;
}

size_t iterations_to_peel(const Loop& loop) {
  size_t size = size_of(loop);
  if (!can_peel(loop) || size > tunables::kPeeledNodes) return 0;
  if (size_t tests = count_tests(loop, std::min(tunables::kPeeledNodes / size, tunables::kPeeledIterations) + 1))
    return tests;
  auto accumulates = [&](const Node* phi) {
    return phi->input(1).is(Op::kNew) && !phi->input(0).is(Op::kNew) && is_only_read(loop, *phi) &&
           is_only_read(loop, phi->input(1));
  };
  return std::ranges::any_of(loop.header->phis, accumulates) ? 1 : 0;
}

}  // namespace

bool peel_loops(Graph& graph) {
  for (int round = 0; round < tunables::kPeelingRounds; ++round) {
    Duplicator duplicator(graph);
    for (const Loop& loop : graph.loops) {
      double entries = loop.preheader().frequency;
      for (size_t count = iterations_to_peel(loop); count > 0; --count) {
        peel_iteration(duplicator, loop, entries);
        // The latch's copy is now the preheader, and its poll has the state that starts the loop.
        for (Node* node : loop.preheader().nodes) {
          if (node->is(Op::kPoll)) node->op = Op::kCheckpoint;
        }
      }
    }
    if (!duplicator.finish()) return round > 0;
    simplify(graph);
  }
  return true;
}

}  // namespace demi::jit
