// Guards on expressions that rise or fall with a loop's counter give way to predicates in front of the loop, which test
// the two extremes. Each predicate bounds one side only, so that a loop whose start has passed its limit meets them all
// unless that start lies outside the array too.
// After: the counter's stamp has its range. An innermost loop without calls has no poll if it is sure to end soon: by
//        the ranges of its start and its limit, by a predicate, or because it has been cut into strips.
#include <algorithm>
#include <unordered_map>

#include "jit/passes/counter_range.h"
#include "jit/passes/long_checks.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

bool is_poll(const Node* node) { return node->is(Op::kPoll); }

class RangeAnalysis {
 public:
  RangeAnalysis(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : loop_(loop), counted_(counted), range_(graph, loop, counted) {}

  bool run() {
    if (!range_.bound()) return false;
    narrow_stamp();
    const Block& testing = *counted_.test->block;
    for (Block* block : loop_.blocks) {
      if (block == &testing || !testing.dominates(*block)) continue;
      std::erase_if(block->nodes, [&](const Node* node) { return node->is(Op::kGuard) && predicate(*node); });
    }
    if (has_bounded_body(loop_) && ends_soon()) std::erase_if(loop_.latch().nodes, is_poll);
    return true;
  }

 private:
  void narrow_stamp() const {
    const Stamp& start = counted_.counter.start->stamp;
    Stamp& stamp = counted_.counter.phi->stamp;
    stamp =
        both(stamp, counted_.counts_up() ? Stamp::range(start.low, INT32_MAX) : Stamp::range(INT32_MIN, start.high));
  }

  // The counter's values in a block. Under `if (i > 0)`, a[i - 1] is in bounds although the extremes say otherwise.
  // Nothing is known below a test of the counter that has no one turn.
  std::optional<Interval> counter_in(const Block& block) {
    if (&block == counted_.test->block) return range_.counter();
    if (auto known = counters_.find(&block); known != counters_.end()) return known->second;
    std::optional<Interval> values;
    if (block.predecessors.size() == 1) {
      values = counter_after_test(block);
    } else {
      values = block.is_loop_header() || block.dominates(loop_.latch()) ? counter_in(*block.dominator)
                                                                        : counter_at_merge(block);
    }
    return counters_[&block] = values;
  }

  std::optional<Interval> counter_after_test(const Block& block) {
    std::optional<Interval> values = counter_in(*block.dominator);
    const Node& test = block.dominator->last();
    auto is_counting = [&](Node* input) { return loop_.defines(*input) && range_.is_monotone(*input); };
    if (!values || !test.is(Op::kIf) || &test == counted_.test || test.input(0).type != Type::kInt ||
        std::ranges::none_of(test.inputs, is_counting)) {
      return values;
    }
    std::optional<Turn> turn = range_.turn_of(test);
    if (!turn) return std::nullopt;
    if (turn->holds_below == (&block == block.dominator->successors[0])) {
      values->high = &range_.add(Op::kMin, *values->high, range_.add(*turn->point, -1));
    } else {
      values->low = &range_.add(Op::kMax, *values->low, *turn->point);
    }
    return values;
  }

  std::optional<Interval> counter_at_merge(const Block& block) {
    std::optional<Interval> values = counter_in(*block.predecessors[0]);
    for (const Block* predecessor : std::span(block.predecessors).subspan(1)) {
      std::optional<Interval> more = counter_in(*predecessor);
      if (!values || !more) return std::nullopt;
      values = {&range_.add(Op::kMin, *values->low, *more->low), &range_.add(Op::kMax, *values->high, *more->high)};
    }
    return values;
  }

  // Says whether predicates now make the guard needless.
  bool predicate(const Node& guard) {
    auto [test, value, bound] = Comparison::of(guard);
    if (value->type == Type::kLong) return predicate_long_check(range_, loop_, counted_, guard);
    if (test.is_instance_test() || value->type != Type::kInt) return false;
    if (loop_.defines(*bound)) std::tie(test, value, bound) = std::tuple(test.mirrored(), bound, value);
    Condition condition = test.condition;
    bool is_ordering = condition >= Condition::kLess && condition <= Condition::kBelow;
    if (!is_ordering || loop_.defines(*bound) || !loop_.defines(*value) || !range_.is_monotone(*value) ||
        guard.block->frequency < tunables::predicated_share * loop_.latch().frequency) {
      return false;
    }
    std::optional<Interval> counter = counter_in(*guard.block);
    std::optional<Interval> values = counter ? range_.interval_of(*value, *counter) : std::nullopt;
    if (!values) return false;
    Interval allowed{&range_.number(condition == Condition::kBelow ? 0 : INT32_MIN), &range_.number(INT32_MAX)};
    if (condition == Condition::kGreater || condition == Condition::kGreaterOrEqual) {
      allowed.low = &range_.add(range_.widen(*bound), condition == Condition::kGreater ? 1 : 0);
    } else {
      allowed.high = &range_.add(range_.widen(*bound), condition == Condition::kLessOrEqual ? 0 : -1);
    }
    return range_.require_order(*allowed.low, *values->low) && range_.require_order(*values->high, *allowed.high);
  }

  bool ends_soon() {
    Node& low = counted_.counts_up() ? *counted_.counter.start : *counted_.limit;
    Node& high = counted_.counts_up() ? *counted_.limit : *counted_.counter.start;
    int64_t most = unpolled_iterations(loop_);
    // The tested value is ahead of the counter by the offset.
    int64_t widest = most + (counted_.counts_up() ? counted_.offset : -int64_t{counted_.offset});
    if (int64_t{range_.simplifier().stamp(high).high} - range_.simplifier().stamp(low).low <= widest) return true;
    return trip_count(loop_) <= tunables::short_loop_share * static_cast<double>(most) &&
           range_.require_order(range_.widen(high), range_.add(range_.widen(low), widest), Reason::kLongLoop);
  }

  const Loop& loop_;
  const CountedLoop& counted_;
  CounterRange range_;
  std::unordered_map<const Block*, std::optional<Interval>> counters_;
};

}  // namespace

bool eliminate_range_checks(Graph& graph) {
  bool changed = false;
  std::vector<std::pair<const Loop*, CountedLoop>> long_loops;
  // Outer loops come first, since their counters' stamps help with the predicates of inner ones.
  for (const Loop& loop : graph.loops) {
    std::optional<CountedLoop> counted = as_counted(loop);
    if (!counted || !RangeAnalysis(graph, loop, *counted).run()) continue;
    changed = true;
    if (std::ranges::any_of(loop.latch().nodes, is_poll) && trip_count(loop) >= tunables::predicated_runs &&
        has_bounded_body(loop) && can_repeat_header(loop) && counted->test == &loop.header->last()) {
      long_loops.emplace_back(&loop, *counted);
    }
  }
  for (const auto& [loop, counted] : long_loops) cut_into_strips(graph, *loop, counted);
  if (!long_loops.empty()) graph.analyze();
  return changed;
}

}  // namespace demi::jit
