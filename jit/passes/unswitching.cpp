// Gives a small, hot loop a copy for each outcome of a test that never changes in it: a flag, or the class of a
// receiver that the loop's callers choose. A chain of such tests is taken at once. After: the tests are made in front
// of the loops, the graph is simplified, and the copies' invariants are hoisted.
#include <algorithm>

#include "jit/ir/guards.h"
#include "jit/passes/editing.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

bool ends_in_invariant_test(const Loop& loop, const Block& block) {
  const Node& test = block.last();
  return loop.contains(block) && test.is(Op::kIf) && !loop.defines(test.input(0)) && !loop.defines(test.input(1));
}

// A test, and the side of it that gets a copy. The other side leads to the next of the chain.
struct Case {
  const Node* test;
  size_t side;

  const Block& arm() const { return *test->block->successors[side]; }
  double share() const { return side == 0 ? test->probability() : 1 - test->probability(); }
};

std::vector<Case> find_cases(const Loop& loop) {
  auto first = std::ranges::find_if(loop.blocks, [&](const Block* block) {
    return ends_in_invariant_test(loop, *block) &&
           block->frequency >= tunables::unswitched_share * loop.latch().frequency;
  });
  std::vector<Case> cases;
  for (const Block* block = first == loop.blocks.end() ? nullptr : *first; block != nullptr;) {
    size_t side = ends_in_invariant_test(loop, *block->successors[0]) ? 1 : 0;
    cases.push_back({&block->last(), side});
    block = ends_in_invariant_test(loop, *block->successors[1 - side]) ? block->successors[1 - side] : nullptr;
  }
  return cases;
}

bool is_worth_copying(const Loop& loop) {
  return loop.is_innermost && trip_count(loop) >= tunables::unswitched_rounds &&
         size_of(loop) <= tunables::unswitched_nodes && checkpoint_before(loop) != nullptr &&
         std::ranges::none_of(loop.blocks, [](const Block* block) { return block->last().is(Op::kMayThrow); });
}

// The loop keeps the other side, under a new preheader.
void copy_for(Graph& graph, Duplicator& duplicator, const Loop& loop, const Case& chosen) {
  Block& fork = loop.preheader();
  const Node& checkpoint = *checkpoint_before(loop);
  Block& other = split_edge(graph, fork, *loop.header);
  Block& entry = graph.new_block(fork.frequency * chosen.share());
  other.frequency = fork.frequency - entry.frequency;
  append(entry, graph.new_node(Op::kGoto, Type::kVoid));
  add_edge(fork, entry);
  if (chosen.side == 0) std::swap(fork.successors[0], fork.successors[1]);
  for (Block* preheader : {&entry, &other}) insert_at_end(*preheader, graph.copy(checkpoint));
  Node& test = graph.copy(*chosen.test);
  test.test().skips_null = false;
  fork.nodes.pop_back();
  append(fork, test);

  // A side of the test keeps its frequency in the loop that keeps that side.
  auto part_of = [&](const Block& block, double share) {
    bool is_side =
        &block != chosen.test->block &&
        std::ranges::any_of(chosen.test->block->successors, [&](const Block* side) { return side->dominates(block); });
    return block.frequency * (is_side ? 1 : share);
  };
  double share = chosen.share();
  copy_loop(duplicator, loop, entry, BackEdge::kToCopy, [&](const Block& block) { return part_of(block, share); });
  for (Block* block : loop.blocks) block->frequency = part_of(*block, 1 - share);
}

}  // namespace

bool unswitch_loops(Graph& graph) {
  for (int round = 0; round < tunables::unswitching_rounds; ++round) {
    Duplicator duplicator(graph);
    for (const Loop& loop : graph.loops) {
      if (!is_worth_copying(loop)) continue;
      for (const Case& each : find_cases(loop)) copy_for(graph, duplicator, loop, each);
    }
    if (!duplicator.finish()) return round > 0;
    simplify(graph);
    name_guards(graph, graph.blocks);
    if (hoist_invariants(graph)) simplify(graph);
  }
  return true;
}

}  // namespace demi::jit
