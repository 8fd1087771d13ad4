// Copies all the iterations of a small loop in front of it if they are few and their number is constant. That gives
// small arrays constant indexes, so that escape analysis can dissolve them. After: the graph is simplified.
#include <algorithm>

#include "jit/passes/editing.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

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
  if (!can_peel(loop) || size > tunables::peeled_nodes) return 0;
  return count_tests(loop, std::min(tunables::peeled_nodes / size, tunables::peeled_iterations) + 1);
}

}  // namespace

bool peel_loops(Graph& graph) {
  for (int round = 0; round < tunables::peeling_rounds; ++round) {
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
