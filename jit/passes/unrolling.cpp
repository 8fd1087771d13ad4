// Puts a loop that does several iterations for each test in front of a small, hot, counted one, which does the rest.
// After: the copies are left for the simplify pass to fold.
#include <algorithm>
#include <bit>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

int factor_for(const Loop& loop) {
  auto is_slow = [](const Node* node) { return node->has(kBarrier | kUnique) || node->is_vector(); };
  for (const Block* block : loop.blocks) {
    bool is_usual = block->frequency >= tunables::kHoistedShare * loop.latch().frequency;
    if (is_usual && std::ranges::any_of(block->nodes, is_slow)) return 1;
  }
  auto by_trips =
      static_cast<size_t>(std::min(trip_count(loop) / tunables::kUnrolledRounds, double{tunables::kUnrollFactor}));
  return static_cast<int>(std::bit_floor(std::min(by_trips, tunables::kUnrolledNodes / size_of(loop))));
}

// Peels so many iterations, and bends them into a loop whose one way out by the counter leads to the old one.
void unroll(Graph& graph, Duplicator& duplicator, const Loop& loop, const CountedLoop& counted, int factor) {
  Block& header = *loop.header;
  size_t stay = loop.contains(*header.successors[0]) ? 0 : 1;
  double entries = loop.preheader().frequency;
  double rounds = loop.latch().frequency / factor;
  Simplifier simplifier(graph);
  Node& limit = [&]() -> Node& {
    Preheader preheader(simplifier, loop);
    return limit_for_several(simplifier, counted, factor);
  }();
  Block& first = peel_iteration(duplicator, loop, rounds);
  for (int copies = 1; copies < factor; ++copies) {
    std::erase_if(loop.preheader().nodes, [](const Node* node) { return node->is(Op::kPoll); });
    Block& next = peel_iteration(duplicator, loop, rounds);
    keep_only_successor(graph, next, *next.successors[stay]);
  }
  duplicator.add_edge_like(loop.preheader(), first, header, 0);
  remove_edge(loop.preheader(), header);

  remove_edge(first, *header.successors[1 - stay]);
  add_edge(first, header);
  for (Node* phi : header.phis) add_phi_input(graph, *phi, *phi);
  swap_entries(header);
  Node& test = first.last();
  test.inputs[0] = test.inputs[test.inputs[0] == counted.limit ? 1 : 0];
  test.inputs[1] = &limit;
  test.test() = {counted.counts_up() ? Condition::kLess : Condition::kGreater};
  first.frequency = rounds + entries;
  test.probability() = static_cast<float>(rounds / first.frequency);
  leave_remainder(loop, entries, factor);
}

}  // namespace

bool unroll_loops(Graph& graph) {
  Duplicator duplicator(graph);
  for (const Loop& loop : graph.loops) {
    std::optional<CountedLoop> counted = as_divisible(loop);
    if (int factor = counted ? factor_for(loop) : 1; factor > 1) unroll(graph, duplicator, loop, *counted, factor);
  }
  return duplicator.finish();
}

}  // namespace demi::jit
