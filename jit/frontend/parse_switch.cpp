// A switch becomes a tree of comparisons, weighted by its profile, with a jump table where keys are dense and the tree
// would be deep. Keys that follow a pattern keep the tree: processors learn patterns of conditional branches, and many
// mispredict an indirect jump whenever its target changes.
#include <algorithm>
#include <cmath>
#include <map>

#include "jit/frontend/instructions.h"
#include "runtime/base/tunables.h"
#include "vm/profile/key_pattern.h"

namespace demi::jit {
namespace {

// The target of keys that have never come.
constexpr int kUnreached = -1;

// Keys from `low` up to the next range's. The first and the last of a list take all keys beyond them.
struct Range {
  int32_t low;
  int target;
  // The first of its cases, whose counter stands for them all.
  int index;
  double weight;
};
using Ranges = std::span<const Range>;

double weight_of(Ranges ranges) {
  double total = 0;
  for (const Range& range : ranges) total += range.weight;
  return total;
}

void add_range(std::vector<Range>& ranges, const Range& range) {
  if (ranges.empty() || ranges.back().target != range.target) return ranges.push_back(range);
  ranges.back().weight += range.weight;
}

std::vector<Range> ranges_of(const SwitchTable& table, const uint32_t* counts) {
  std::vector<Range> all;
  auto add = [&](int64_t low, int index) {
    all.push_back({static_cast<int32_t>(low), table.target(index), index, static_cast<double>(counts[index])});
  };
  int64_t next = INT32_MIN;
  for (int index = 0; index < table.size(); next = int64_t{table.key(index++)} + 1) {
    if (table.key(index) != next) add(next, table.size());
    add(table.key(index), index);
  }
  if (next <= INT32_MAX) add(next, table.size());
  auto gaps = static_cast<double>(std::ssize(all) - table.size());
  std::vector<Range> ranges;
  for (Range range : all) {
    if (range.index == table.size()) range.weight /= gaps;
    add_range(ranges, range);
  }
  return ranges;
}

std::vector<Range> without_unreached(Ranges ranges) {
  std::map<int, double> by_target;
  for (const Range& range : ranges) by_target[range.target] += range.weight;
  std::vector<Range> kept;
  for (Range range : ranges) {
    if (by_target[range.target] == 0) range.target = kUnreached;
    add_range(kept, range);
  }
  return kept;
}

class Chooser {
 public:
  Chooser(Operations& ops, Node& key, uint32_t* counters, bool may_use_table)
      : ops_(ops), b_(ops.builder), key_(key), counters_(counters), may_use_table_(may_use_table) {}

  void choose(Ranges ranges) {
    if (b_.block == nullptr) return;
    if (ranges.size() == 1) return go_to(ranges[0]);
    double total = weight_of(ranges);
    Ranges inner = ranges.subspan(1, ranges.size() - 2);
    auto heaviest = std::ranges::max_element(inner, {}, &Range::weight);
    if (heaviest != inner.end() && heaviest->weight > total * tunables::dominant_case_share) {
      return choose_run(ranges, {heaviest, 1}, total);
    }
    if (wants_table(inner)) return choose_run(ranges, inner, total);
    size_t split = 1;
    double below = ranges[0].weight;
    while (split + 1 < ranges.size() && 2 * below + ranges[split].weight < total) below += ranges[split++].weight;
    Block* above = b_.branch({{Condition::kLess}, &key_, &b_.constant(ranges[split].low)}, below / total);
    choose(ranges.first(split));
    b_.block = above;
    choose(ranges.subspan(split));
  }

 private:
  // Of inner ranges, which another follows.
  static int64_t key_count(Ranges run) { return int64_t{run.data()[run.size()].low} - run[0].low; }

  bool wants_table(Ranges run) const {
    if (!may_use_table_ || run.empty() || key_count(run) > tunables::jump_table_sparseness * std::ssize(run))
      return false;
    double total = weight_of(run);
    double bits = 0;
    for (const Range& range : run) bits -= range.weight / total * std::log2(range.weight / total);
    return bits >= tunables::jump_table_bits;
  }

  // One comparison parts a run of inner ranges from the rest.
  void choose_run(Ranges ranges, Ranges run, double total) {
    Comparison is_inside{{Condition::kEqual}, &key_, &b_.constant(run[0].low)};
    if (key_count(run) > 1) {
      is_inside = {{Condition::kBelow},
                   &b_.add(Op::kSub, Type::kInt, {&key_, is_inside.right}),
                   &b_.constant(static_cast<int32_t>(key_count(run)))};
    }
    Block* outside = b_.branch(is_inside, weight_of(run) / total);
    if (b_.block != nullptr) run.size() == 1 ? go_to(run[0]) : jump_through_table(*is_inside.left, run);
    std::vector<Range> rest;
    for (const Range& range : ranges) {
      if (&range < run.data() || &range > &run.back()) add_range(rest, range);
    }
    b_.block = outside;
    choose(rest);
  }

  void jump_through_table(Node& index, Ranges run) {
    std::span<uint16_t> successors = b_.graph().allocate<uint16_t>(key_count(run));
    std::vector<Range> targets;
    std::map<int, size_t> by_target;
    for (size_t i = 0; i < run.size(); ++i) {
      auto [known, is_new] = by_target.try_emplace(run[i].target, targets.size());
      if (is_new) targets.emplace_back(run[i]).weight = 0;
      targets[known->second].weight += run[i].weight;
      std::ranges::fill(successors.subspan(run[i].low - run[0].low, key_count(run.subspan(i, 1))), known->second);
    }
    Block& fork = *b_.effect(Op::kSwitch, {&index}, nullptr, JumpTable{successors}).block;
    double total = weight_of(run);
    for (const Range& target : targets) b_.new_successor(target.weight / total);
    for (size_t i = 0; i < targets.size(); ++i) {
      b_.block = fork.successors[i];
      go_to(targets[i]);
    }
  }

  void go_to(const Range& range) {
    if (range.target == kUnreached) return ops_.deoptimize(Reason::kUnreached);
    b_.count(counters_[range.index]);
    ops_.flow.go_to(range.target);
  }

  Operations& ops_;
  Builder& b_;
  Node& key_;
  uint32_t* counters_;
  bool may_use_table_;
};

}  // namespace

void parse_switch(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Node& key = frame.pop(Type::kInt);
  SwitchTable table(frame.method.bytecode, frame.bci());
  uint32_t* counters = frame.profile.cases(frame.bci());
  uint32_t* counts = counters;
  if (std::all_of(counts, counts + table.size() + 1, [](uint32_t each) { return each == 0; })) {
    counts = MethodProfile::of(frame.method).cases(frame.bci());
  }
  bool may_use_table = table.size() >= tunables::jump_table_cases && !key.is_constant();
  if (may_use_table && !b.compilation.is_full()) {
    b.call_native(Op::kCallWriter, KeyPattern::record, Type::kVoid,
                  std::array{&b.address(&KeyPattern::after(counters, table.size())), &key});
    may_use_table = false;
  } else if (may_use_table) {
    const KeyPattern& pattern = KeyPattern::after(counts, table.size());
    may_use_table =
        b.compilation.options.is_enabled(kJumpTables) && pattern.foreseen <= pattern.runs * tunables::patterned_share;
  }

  std::vector<Range> ranges = ranges_of(table, counts);
  double total = weight_of(ranges);
  if (b.compilation.is_full() && total >= tunables::least_samples && !frame.has_failed(Reason::kUnreached)) {
    ranges = without_unreached(ranges);
  }
  // A little for every range keeps the tree shallow where the profile is silent.
  for (Range& range : ranges)
    range.weight += (total * tunables::unseen_cases_share + 1) / static_cast<double>(ranges.size());
  Chooser(ops, key, counters, may_use_table).choose(ranges);
}

}  // namespace demi::jit
