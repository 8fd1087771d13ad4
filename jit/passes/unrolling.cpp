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
  auto is_slow = [](const Node* node) {
    bool is_free = node->is(Op::kFence) && node->as<Ordering>() == Ordering::kAcquireRelease;
    return node->has(kBarrier | kUnique) && !is_free;
  };
  for (const Block* block : loop.blocks) {
    bool is_usual = block->frequency >= tunables::hoisted_share * loop.latch().frequency;
    if (is_usual && std::ranges::any_of(block->nodes, is_slow)) return 1;
  }
  auto by_trips =
      static_cast<size_t>(std::min<double>(trip_count(loop) / tunables::unrolled_rounds, tunables::unroll_factor));
  return static_cast<int>(std::bit_floor(std::min(by_trips, tunables::unrolled_nodes / size_of(loop))));
}

void unroll(Graph& graph, Duplicator& duplicator, const Loop& loop, const CountedLoop& counted, int factor) {
  double entries = loop.preheader().frequency;
  Simplifier simplifier(graph);
  Node& limit = [&]() -> Node& {
    Preheader preheader(simplifier, loop);
    return limit_for_several(simplifier, counted, factor);
  }();
  copy_in_front(graph, duplicator, loop, counted, limit, factor, loop.latch().frequency / factor);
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
