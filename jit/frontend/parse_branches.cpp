// Branches and switches.
#include <algorithm>
#include <map>
#include <numeric>

#include "jit/frontend/instructions.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// Where this caller's own profile has not come, that of all callers stands in.
BranchProfile counts_at(const Frame& frame) {
  BranchProfile counts = frame.profile.branch(frame.bci());
  return counts.taken == 0 && counts.not_taken == 0 ? MethodProfile::of(frame.method).branch(frame.bci()) : counts;
}

// Keys from `low` up to the next range's.
struct SwitchRange {
  int32_t low;
  int target;
  // The first of its cases, whose counter stands for them all.
  int index;
  double weight;
};

void choose_range(Operations& ops, Node& key, std::span<const SwitchRange> ranges, uint32_t* counters) {
  Builder& b = ops.builder;
  if (b.block == nullptr) return;
  if (ranges.size() == 1) {
    if (ranges[0].target < 0) return ops.deoptimize(Reason::kUnreached);
    b.count(counters[ranges[0].index]);
    return ops.flow.go_to(ranges[0].target);
  }
  double total = 0;
  for (const SwitchRange& range : ranges) total += range.weight;
  size_t split = 1;
  double below = ranges[0].weight;
  while (split + 1 < ranges.size() && 2 * below + ranges[split].weight < total) below += ranges[split++].weight;
  Block* above = b.branch({{Condition::kLess}, &key, &b.constant(ranges[split].low)}, below / total);
  choose_range(ops, key, ranges.first(split), counters);
  b.block = above;
  choose_range(ops, key, ranges.subspan(split), counters);
}

}  // namespace

void parse_branch(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Opcode opcode = frame.instruction().opcode;
  auto type = static_cast<Type>(info(opcode).pops[0]);
  Node* right = info(opcode).pops.size() == 2 ? &frame.pop(type) : &b.graph().constant(type, 0);
  int order = opcode >= Opcode::kIfnull ? distance(Opcode::kIfnull, opcode) : distance(Opcode::kIfeq, opcode) % 6;
  Comparison taken{{static_cast<Condition>(order)}, &frame.pop(type), right};

  BranchProfile counts = counts_at(frame);
  double total = static_cast<double>(counts.taken) + counts.not_taken;
  if (b.compilation.is_full() && total >= tunables::kLeastSamples && (counts.taken == 0 || counts.not_taken == 0) &&
      !frame.has_failed(Reason::kUnreached) && !b.decide(taken)) {
    auto [usual, never] = counts.taken == 0 ? std::pair(frame.instruction().next(), frame.instruction().operand)
                                            : std::pair(frame.instruction().operand, frame.instruction().next());
    Comparison expected = counts.taken == 0 ? taken.negated() : taken;
    // A loop is sure to end some day, and the passes must see how.
    if (!ops.flow.leaves_loop(never)) {
      ops.guard(expected, Reason::kUnreached);
    } else {
      ops.exit_unless(expected, Reason::kUnreached);
    }
    return ops.flow.go_to(usual);
  }
  BranchProfile& counters = frame.profile.branch(frame.bci());
  Block* not_taken = b.branch(taken, (counts.taken + 0.5) / (total + 1));
  if (b.block != nullptr) b.count(counters.taken);
  ops.flow.go_to(frame.instruction().operand);
  b.block = not_taken;
  if (b.block != nullptr) b.count(counters.not_taken);
  ops.flow.go_to(frame.instruction().next());
}

// A tree of comparisons, which are predicted better than a jump through a table.
void parse_switch(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Node& key = frame.pop(Type::kInt);
  SwitchTable table(frame.method.bytecode, frame.bci());
  uint32_t* counters = frame.profile.cases(frame.bci());
  const uint32_t* counts = counters;
  if (std::all_of(counts, counts + table.size() + 1, [](uint32_t each) { return each == 0; })) {
    counts = MethodProfile::of(frame.method).cases(frame.bci());
  }
  std::vector<SwitchRange> ranges;
  auto add = [&](int64_t low, int index) {
    if (ranges.empty() || ranges.back().target != table.target(index))
      ranges.push_back({static_cast<int32_t>(low), table.target(index), index, 0});
    ranges.back().weight += counts[index];
  };
  int64_t next = INT32_MIN;
  for (int index = 0; index < table.size(); next = int64_t{table.key(index++)} + 1) {
    if (table.key(index) != next) add(next, table.size());
    add(table.key(index), index);
  }
  if (next <= INT32_MAX) add(next, table.size());

  double total = std::accumulate(ranges.begin(), ranges.end(), 0.0,
                                 [](double sum, const SwitchRange& range) { return sum + range.weight; });
  if (b.compilation.is_full() && total >= tunables::kLeastSamples && !frame.has_failed(Reason::kUnreached)) {
    std::map<int, double> by_target;
    for (const SwitchRange& range : ranges) by_target[range.target] += range.weight;
    for (SwitchRange& range : ranges) range.target = by_target[range.target] == 0 ? -1 : range.target;
    auto is_same = [](const SwitchRange& first, const SwitchRange& second) {
      return first.target < 0 && second.target < 0;
    };
    ranges.erase(std::unique(ranges.begin(), ranges.end(), is_same), ranges.end());
  }
  // A little for every range keeps the tree shallow where the profile is silent.
  for (SwitchRange& range : ranges)
    range.weight += (total * tunables::kUnseenCasesShare + 1) / static_cast<double>(ranges.size());
  choose_range(ops, key, ranges, counters);
}

}  // namespace demi::jit
