// Takes a test of the counter against an invariant out of a small loop, since its answer changes at most once. A copy
// of the loop does the iterations that have one answer, and the loop does the rest. After: the graph is simplified.
#include <algorithm>

#include "jit/passes/counter_range.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

struct Partition {
  Block* fork;
  // The successor that the first iterations take, and the limit that they stay short of.
  size_t first_way;
  Node* limit;
};

std::optional<Partition> partition_at(Graph& graph, const Loop& loop, const CountedLoop& counted, Block& fork) {
  const Node& test = fork.last();
  auto counts = [&](Node* input) { return input->type == Type::kInt && stride_of(loop, LinearSum(input)).has_value(); };
  if (!std::ranges::all_of(test.inputs, counts)) return std::nullopt;
  CounterRange range(graph, loop, counted);
  std::optional<Turn> turn = range.bound() ? range.turn_of(test) : std::nullopt;
  if (!turn) return std::nullopt;
  bool is_up = counted.counts_up();
  Node& end = range.add(range.widen(*counted.limit), !counted.is_inclusive() ? 0 : is_up ? 1 : -1);
  Node& change = range.add(*turn->point, int64_t{counted.offset} - (is_up ? 0 : 1));
  Node& limit = range.add(is_up ? Op::kMax : Op::kMin, range.add(is_up ? Op::kMin : Op::kMax, end, change),
                          range.number(is_up ? INT32_MIN : INT32_MAX));
  return Partition{&fork, turn->holds_below == is_up ? 0U : 1U,
                   &range.simplifier().add(Op::kConvert, Type::kInt, {&limit})};
}

void divide(Graph& graph, Duplicator& duplicator, const Loop& loop, const CountedLoop& counted, const Partition& at) {
  double holds = at.fork->last().probability();
  double share =
      std::clamp(at.first_way == 0 ? holds : 1 - holds, tunables::least_part_share, 1 - tunables::least_part_share);
  double entries = loop.preheader().frequency;
  copy_in_front(graph, duplicator, loop, counted, *at.limit, 1, loop.latch().frequency * share);
  Block& copy = *std::span(graph.blocks).last(loop.blocks.size())[at.fork->order - loop.header->order];
  keep_only_successor(graph, copy, *copy.successors[at.first_way]);
  for (Block* block : loop.blocks) block->frequency *= 1 - share;
  loop.header->frequency += entries * share;
  keep_only_successor(graph, *at.fork, *at.fork->successors[1 - at.first_way]);
}

void partition(Graph& graph, Duplicator& duplicator, const Loop& loop) {
  if (trip_count(loop) < tunables::partitioned_runs || !has_bounded_body(loop) ||
      size_of(loop) > tunables::partitioned_nodes)
    return;
  std::optional<CountedLoop> counted = as_divisible(loop);
  for (Block* block : counted ? loop.blocks : std::span<Block* const>()) {
    auto stays = [&](const Block* next) { return loop.contains(*next); };
    if (!block->last().is(Op::kIf) || !std::ranges::all_of(block->successors, stays) || !block->dominates(loop.latch()))
      continue;
    if (std::optional<Partition> at = partition_at(graph, loop, *counted, *block))
      return divide(graph, duplicator, loop, *counted, *at);
  }
}

}  // namespace

bool partition_loops(Graph& graph) {
  for (int round = 0; round < tunables::partition_rounds; ++round) {
    Duplicator duplicator(graph);
    for (const Loop& loop : graph.loops) partition(graph, duplicator, loop);
    if (!duplicator.finish()) return round > 0;
    simplify(graph);
  }
  return true;
}

}  // namespace demi::jit
