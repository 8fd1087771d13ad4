// Puts a loop that does several iterations for each test in front of a small, hot, straight one.
// After: the copies are left for the simplify pass to fold.
#include <algorithm>
#include <bit>

#include "jit/passes/editing.h"
#include "jit/passes/front_loop.h"
#include "jit/passes/passes.h"
#include "jit/passes/tunables.h"

namespace demi::jit {
namespace {

int factor_for(const Loop& loop) {
  const std::vector<Node*>& nodes = loop.latch().nodes;
  auto is_slow = [](const Node* node) { return node->has(kBarrier | kUnique) || node->lanes > 1; };
  if (std::ranges::any_of(nodes, is_slow)) return 1;
  auto by_size = static_cast<double>(tunables::kUnrolledNodes / nodes.size());
  double most = std::min({by_size, trip_count(loop) / tunables::kUnrolledRounds, double{tunables::kUnrollFactor}});
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(most)));
}

void unroll(Graph& graph, const Loop& loop, const CountedLoop& counted, int factor) {
  FrontLoop front(graph, loop, counted, factor);
  Simplifier simplifier(graph);
  front.open([&]() -> Node& {
    Preheader preheader(simplifier, loop);
    return front.limit(simplifier);
  }());
  std::unordered_map<const Node*, Node*> copies;
  auto copy_of = [&](Node* node) { return loop.defines(*node) ? copies.at(node) : node; };
  const std::vector<Node*>& phis = loop.header->phis;
  for (Node* phi : phis) {
    if (phi != counted.counter.phi) phi->inputs[0] = &front.add_phi(phi->input(0), phi);
  }
  std::vector<Node*> carried(phis.size());
  std::ranges::transform(phis, carried.begin(), [](const Node* phi) { return phi->inputs[0]; });
  for (int round = 1; round <= factor; ++round) {
    for (size_t i = 0; i < phis.size(); ++i) copies[phis[i]] = carried[i];
    for (const Node* node : loop.latch().nodes) {
      if (node->has(kEndsBlock) || (node->is(Op::kPoll) && round < factor)) continue;
      Node& copy = *(copies[node] = &graph.copy(*node));
      map_uses(graph, copy, copy_of);
      insert_at_end(*front.body, copy);
    }
    std::ranges::transform(phis, carried.begin(), [&](const Node* phi) { return copy_of(phi->inputs[1]); });
  }
  for (size_t i = 0; i < phis.size(); ++i) phis[i]->input(0).inputs[1] = carried[i];
}

}  // namespace

bool unroll_loops(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    std::optional<CountedLoop> counted = as_straight(loop);
    int factor = counted ? factor_for(loop) : 1;
    if (factor < 2) continue;
    unroll(graph, loop, *counted, factor);
    changed = true;
  }
  if (changed) graph.analyze();
  return changed;
}

}  // namespace demi::jit
