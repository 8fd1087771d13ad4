// Works out the values that a counted loop's counter takes, and uses them.
// Guards on expressions that rise or fall with the counter give way to predicates in front of the loop, which test the
// two extremes in 64 bits, where nothing wraps round. Each predicate bounds one side only, so that a loop whose start
// has passed its limit meets them all unless that start lies outside the array too.
// After: the counter's stamp has its range. An innermost loop without calls has no poll if it is sure to end soon: by
//        the ranges of its start and its limit, by a predicate, or because it has been cut into strips.
#include <algorithm>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// Enough for row * width + column + 1, and too little for the extremes to overflow a long.
constexpr int kExpressionDepth = 4;
constexpr int kLargestFactor = 1 << 24;

bool is_poll(const Node* node) { return node->is(Op::kPoll); }

// Whether its size says how long one iteration takes. A callee may have a loop without a poll of its own.
bool has_bounded_body(const Loop& loop) {
  auto is_open_ended = [](const Node* node) { return is_call(*node) || node->is(Op::kNewArray); };
  return loop.is_innermost && std::ranges::none_of(loop.blocks, [&](const Block* block) {
           return std::ranges::any_of(block->nodes, is_open_ended);
         });
}

int32_t unpolled_iterations(const Loop& loop) { return tunables::kUnpolledNodes / static_cast<int32_t>(size_of(loop)); }

// Longs. They are crossed if the loop does not run.
struct Interval {
  Node* low;
  Node* high;
};

class RangeAnalysis {
 public:
  RangeAnalysis(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted), simplifier_(graph), preheader_(simplifier_, loop) {}

  bool run() {
    if (!bound_counter()) return false;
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
  Node& number(int64_t value) { return graph_.constant(Type::kLong, value); }
  Node& add(Op op, Node& left, Node& right) { return simplifier_.add(op, Type::kLong, {&left, &right}); }
  Node& add(Node& left, int64_t right) { return add(Op::kAdd, left, number(right)); }
  Node& widen(Node& value) { return simplifier_.add(Op::kConvert, Type::kLong, {&value}); }

  // A long as an int plus a constant, if it is that.
  static std::pair<Node*, int64_t> split(Node& value) {
    bool has_addend = value.is(Op::kAdd) && value.input(1).is_constant();
    Node& rest = has_addend ? value.input(0) : value;
    if (!rest.is(Op::kConvert)) return {nullptr, 0};
    return {rest.inputs[0], has_addend ? value.input(1).bits() : 0};
  }

  // Requires left <= right; as ints where that is exact, for the simplifier knows more about those.
  bool require_order(Node& left, Node& right, Reason reason = Reason::kRange) {
    auto [left_int, left_addend] = split(left);
    auto [right_int, right_addend] = split(right);
    auto as_ints = [&](Condition condition, Node& first, Node& second) {
      return require({{condition}, &first, &second}, reason);
    };
    if (left_int != nullptr && right.is_constant()) {
      int64_t most = right.bits() - left_addend;
      return most >= INT32_MAX ||
             (most >= INT32_MIN && as_ints(Condition::kLessOrEqual, *left_int, graph_.constant(Type::kInt, most)));
    }
    if (right_int != nullptr && left.is_constant()) {
      int64_t least = left.bits() - right_addend;
      return least <= INT32_MIN || (least <= INT32_MAX && as_ints(Condition::kGreaterOrEqual, *right_int,
                                                                  graph_.constant(Type::kInt, least)));
    }
    if (left_int != nullptr && right_int != nullptr) {
      if (left_int == right_int) return left_addend <= right_addend;
      if (left_addend == right_addend) return as_ints(Condition::kLessOrEqual, *left_int, *right_int);
      if (left_addend == right_addend + 1) return as_ints(Condition::kLess, *left_int, *right_int);
    }
    return require({{Condition::kLessOrEqual}, &left, &right}, reason);
  }

  bool require(Comparison comparison, Reason reason) {
    if (std::optional<bool> answer = simplifier_.decide(comparison)) return *answer;
    return trip_count(loop_) >= tunables::kPredicatedRuns && preheader_.require(comparison, reason);
  }

  // Finds the counter's values below the test, and makes sure that neither it nor the tested sum ever wraps round.
  bool bound_counter() {
    bool is_up = counted_.counts_up();
    int sign = is_up ? 1 : -1;
    auto require_in_order = [&](Node& earlier, Node& later) {
      return is_up ? require_order(earlier, later) : require_order(later, earlier);
    };
    Node& first = widen(*counted_.counter.start);
    Node& step = widen(*counted_.counter.step);
    Node& limit = widen(*counted_.limit);
    Node& first_tested = add(first, counted_.offset);
    Node& last_tested = add(limit, counted_.is_inclusive() ? 0 : -sign);
    Node* last = &add(last_tested, -int64_t{counted_.offset});
    Node& beyond = add(Op::kAdd, counted_.offset * int64_t{sign} < 0 ? *last : last_tested, step);
    bool is_safe = require_in_order(number(sign), step) && require_order(number(INT32_MIN), first_tested) &&
                   require_order(first_tested, number(INT32_MAX)) &&
                   require_in_order(beyond, number(is_up ? INT32_MAX : INT32_MIN)) &&
                   (counted_.condition != Condition::kNotEqual || require_in_order(first_tested, limit));
    if (!is_safe) return false;
    if (step.is_constant() && step.bits() != sign) {
      // The last step may stop short. The remainder is of a distance that is not negative, or else is not used.
      Node& distance = is_up ? add(Op::kSub, *last, first) : add(Op::kSub, first, *last);
      Node& excess = add(Op::kRem, add(Op::kMax, distance, number(0)), number(step.bits() * sign));
      last = &add(is_up ? Op::kSub : Op::kAdd, *last, excess);
    }
    counter_ = is_up ? Interval{&first, last} : Interval{last, &first};
    return true;
  }

  void narrow_stamp() const {
    const Stamp& start = counted_.counter.start->stamp;
    Stamp& stamp = counted_.counter.phi->stamp;
    stamp =
        both(stamp, counted_.counts_up() ? Stamp::range(start.low, INT32_MAX) : Stamp::range(INT32_MIN, start.high));
  }

  // Whether the value is made of counters and invariants in a way that interval_of() knows.
  bool is_monotone(Node& value, int depth = kExpressionDepth, bool may_scale = true) const {
    if (!loop_.defines(value) || &value == counted_.counter.phi) return true;
    if (std::optional<Induction> other = as_induction(loop_, value)) {
      const Node& step = *counted_.counter.step;
      return may_scale && other->step->is_constant() && (step.is_constant(1) || step.is_constant(-1));
    }
    if (depth == 0 || value.inputs.size() != 2) return false;
    Node& left = value.input(0);
    Node& right = value.input(1);
    switch (value.op) {
      case Op::kAdd:
      case Op::kSub: return is_monotone(left, depth - 1, may_scale) && is_monotone(right, depth - 1, may_scale);
      case Op::kShl: return may_scale && right.is_constant() && (right.bits() & 31) < 16 && is_monotone(left, 1, false);
      case Op::kShr: return right.is_constant() && &left == counted_.counter.phi;
      case Op::kMul:
        return may_scale && (loop_.defines(left) != loop_.defines(right)) && is_monotone(left, 1, false) &&
               is_monotone(right, 1, false);
      default: return false;
    }
  }

  // The extremes that the value would have if ints did not wrap round. If both fit an int, then it does not.
  std::optional<Interval> interval_of(Node& value) {
    if (!loop_.defines(value)) return Interval{&widen(value), &widen(value)};
    if (&value == counted_.counter.phi) return counter_;
    if (std::optional<Induction> other = as_induction(loop_, value)) return interval_of(*other);
    bool is_swapped = value.is(Op::kMul) && loop_.defines(value.input(1));
    Node& operand = value.input(is_swapped ? 0 : 1);
    std::optional<Interval> left = interval_of(value.input(is_swapped ? 1 : 0));
    std::optional<Interval> right = interval_of(operand);
    if (!left || !right) return std::nullopt;
    if (value.is(Op::kSub)) std::swap(right->low, right->high);
    if (value.is(Op::kShl) || value.is(Op::kShr)) right->low = right->high = &graph_.constant(operand.as_int() & 31);
    if (value.is(Op::kMul) &&
        !(require_order(number(0), *right->low) && require_order(*right->low, number(kLargestFactor)))) {
      return std::nullopt;
    }
    return Interval{&add(value.op, *left->low, *right->low), &add(value.op, *left->high, *right->high)};
  }

  std::optional<Interval> interval_of(const Induction& other) {
    if (std::abs(other.step->bits()) > kLargestFactor) return std::nullopt;
    Node& first = widen(*other.start);
    Node& last = add(Op::kAdd, first, add(Op::kMul, add(Op::kSub, *counter_.high, *counter_.low), widen(*other.step)));
    return other.step->bits() > 0 ? Interval{&first, &last} : Interval{&last, &first};
  }

  // Under `if (i > 0)`, a[i - 1] is in bounds although the extremes say otherwise.
  bool depends_on_counter_test(const Block& guarded) const {
    for (const Block* block = &guarded; block != counted_.test->block; block = block->dominator) {
      const Node& test = block->dominator->last();
      if (block->predecessors.size() > 1 || !test.is(Op::kIf) || &test == counted_.test) continue;
      auto is_counting = [&](Node* input) { return loop_.defines(*input) && is_monotone(*input); };
      if (test.input(0).type == Type::kInt && std::ranges::any_of(test.inputs, is_counting)) return true;
    }
    return false;
  }

  // Says whether predicates now make the guard needless.
  bool predicate(const Node& guard) {
    auto [test, value, bound] = Comparison::of(guard);
    if (test.is_instance_test() || value->type != Type::kInt) return false;
    if (loop_.defines(*bound)) std::tie(test, value, bound) = std::tuple(test.mirrored(), bound, value);
    Condition condition = test.condition;
    bool is_ordering = condition >= Condition::kLess && condition <= Condition::kBelow;
    if (!is_ordering || loop_.defines(*bound) || !loop_.defines(*value) || !is_monotone(*value) ||
        guard.block->frequency < tunables::kPredicatedShare * loop_.latch().frequency ||
        depends_on_counter_test(*guard.block)) {
      return false;
    }
    std::optional<Interval> values = interval_of(*value);
    if (!values) return false;
    Interval allowed{&number(condition == Condition::kBelow ? 0 : INT32_MIN), &number(INT32_MAX)};
    if (condition == Condition::kGreater || condition == Condition::kGreaterOrEqual) {
      allowed.low = &add(widen(*bound), condition == Condition::kGreater ? 1 : 0);
    } else {
      allowed.high = &add(widen(*bound), condition == Condition::kLessOrEqual ? 0 : -1);
    }
    return require_order(*allowed.low, *values->low) && require_order(*values->high, *allowed.high);
  }

  bool ends_soon() {
    Node& low = counted_.counts_up() ? *counted_.counter.start : *counted_.limit;
    Node& high = counted_.counts_up() ? *counted_.limit : *counted_.counter.start;
    int64_t most = unpolled_iterations(loop_);
    // The tested value is ahead of the counter by the offset.
    int64_t widest = most + (counted_.counts_up() ? counted_.offset : -int64_t{counted_.offset});
    if (int64_t{simplifier_.stamp(high).high} - simplifier_.stamp(low).low <= widest) return true;
    return trip_count(loop_) <= tunables::kShortLoopShare * static_cast<double>(most) &&
           require_order(widen(high), add(widen(low), widest), Reason::kLongLoop);
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Simplifier simplifier_;
  Preheader preheader_;
  Interval counter_{};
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
    if (std::ranges::any_of(loop.latch().nodes, is_poll) && trip_count(loop) >= tunables::kPredicatedRuns &&
        has_bounded_body(loop) && as_divisible(loop)) {
      long_loops.emplace_back(&loop, *counted);
    }
  }
  for (const auto& [loop, counted] : long_loops) cut_into_strips(graph, *loop, counted, unpolled_iterations(*loop));
  if (!long_loops.empty()) graph.analyze();
  return changed;
}

}  // namespace demi::jit
