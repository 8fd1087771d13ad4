// Makes loops into the kind that the other passes know, which counts an int up or down to an invariant. It takes those
// that count with a long, those that compare an int with a long, and those whose two indexes meet in the middle.
// A long counter's loop is cut into strips, and an int counts each.
#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

class LongCounter {
 public:
  LongCounter(Graph& graph, const Loop& loop, const CountedLoop& counted, Block& outer)
      : graph_(graph), loop_(loop), counted_(counted), outer_(outer) {}

  // The long stays, for whatever needs more than its low half.
  void count_with_int() {
    Node& step = graph_.constant(Type::kInt, std::abs(counted_.counter.step->bits()));
    gone_ = &new_phi(graph_, *loop_.header, Type::kInt);
    gone_->inputs[0] = &graph_.constant(0);
    gone_->inputs[1] = &insert_at_end(graph_, loop_.latch(), Op::kAdd, Type::kInt, {gone_, &step});
    Node& test = *counted_.test;
    test.inputs[1] = &distance_to_go();
    test.inputs[0] = gone_;
    test.test() = {loop_.contains(*loop_.header->successors[0]) ? Condition::kLess : Condition::kGreaterOrEqual};
    for (const Block* block : loop_.blocks) {
      for (Node* node : std::vector(block->nodes)) {
        if (node->is(Op::kConvert) && node->type == Type::kInt &&
            is_counting(node->input(0), tunables::narrowed_depth)) {
          node->replacement = &low_half(node->input(0), *node);
        }
      }
    }
  }

 private:
  Node& add(Op op, Type type, std::initializer_list<Node*> inputs, const Payload& payload = {}) {
    return insert_at_end(graph_, outer_, op, type, inputs, payload);
  }

  // While the test holds, the distance to the limit is right as an unsigned number.
  Node& distance_to_go() {
    int32_t most = strip_length(loop_, counted_);
    Node* tested =
        &add(Op::kAdd, Type::kLong, {counted_.counter.phi->inputs[0], &graph_.constant(Type::kLong, counted_.offset)});
    Node* limit = counted_.limit;
    Node& distance =
        add(Op::kSub, Type::kLong, {counted_.counts_up() ? limit : tested, counted_.counts_up() ? tested : limit});
    Node& near = add(Op::kSelect, Type::kInt,
                     {&distance, &graph_.constant(Type::kLong, most), &add(Op::kConvert, Type::kInt, {&distance}),
                      &graph_.constant(most)},
                     Choice{{Condition::kBelow}});
    near.stamp = Stamp::range(0, most);
    Node& bound = add(Op::kAdd, Type::kInt, {&near, &graph_.constant(counted_.is_inclusive() ? 1 : 0)});
    return add(Op::kSelect, Type::kInt, {tested, limit, &bound, &graph_.constant(0)}, Choice{{counted_.condition}});
  }

  // Whether low_half() can make it from the counter and invariants.
  bool is_counting(const Node& value, int depth) const {
    if (value.type != Type::kLong || depth < 0) return false;
    if (!loop_.defines(value) || &value == counted_.counter.phi) return true;
    if (value.is(Op::kShl))
      return value.input(1).is_constant() && (value.input(1).bits() & 32) == 0 &&
             is_counting(value.input(0), depth - 1);
    return (value.is(Op::kAdd) || value.is(Op::kSub) || value.is(Op::kMul)) && is_counting(value.input(0), depth - 1) &&
           is_counting(value.input(1), depth - 1);
  }

  Node& low_half(Node& value, Node& user) {
    if (value.type == Type::kInt) return value;
    if (!loop_.defines(value)) return add(Op::kConvert, Type::kInt, {&value});
    Node& half =
        &value == counted_.counter.phi
            ? graph_.new_node(counted_.counts_up() ? Op::kAdd : Op::kSub, Type::kInt,
                              {&low_half(value.input(0), user), gone_})
            : graph_.new_node(value.op, Type::kInt, {&low_half(value.input(0), user), &low_half(value.input(1), user)});
    insert_before(user, half);
    return half;
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Block& outer_;
  // How far the counter has gone in this strip.
  Node* gone_ = nullptr;
};

// An int that is compared with a long, which is guessed to fit an int too.
bool narrow_limit(Graph& graph, const Loop& loop) {
  Node& test = loop.header->last();
  if (!test.is(Op::kIf) || test.input(0).type != Type::kLong || test.test().condition >= Condition::kBelow)
    return false;
  size_t varying = loop.defines(test.input(0)) ? 0 : 1;
  Node& widened = test.input(varying);
  Node& limit = test.input(1 - varying);
  if (!widened.is(Op::kConvert) || widened.input(0).type != Type::kInt || loop.defines(limit) ||
      !as_induction(loop, widened.input(0))) {
    return false;
  }
  Simplifier simplifier(graph);
  Preheader preheader(simplifier, loop);
  Node& narrow = simplifier.add(Op::kConvert, Type::kInt, {&limit});
  if (!preheader.require({{Condition::kEqual}, &simplifier.add(Op::kConvert, Type::kLong, {&narrow}), &limit},
                         Reason::kRange))
    return false;
  test.inputs[varying] = widened.inputs[0];
  test.inputs[1 - varying] = &narrow;
  return true;
}

// While `i < j`, with `i++` and `j--`, neither wraps round and their sum stays the same.
bool find_middle(Graph& graph, const Loop& loop) {
  Node& test = loop.header->last();
  if (!test.is(Op::kIf) || test.input(0).type != Type::kInt ||
      loop.contains(*loop.header->successors[0]) == loop.contains(*loop.header->successors[1]))
    return false;
  bool stays_if_true = loop.contains(*loop.header->successors[0]);
  auto [stays, low, high] = stays_if_true ? Comparison::of(test) : Comparison::of(test).negated();
  if (stays.condition == Condition::kGreater) std::tie(stays, low, high) = std::tuple(stays.mirrored(), high, low);
  std::optional<Induction> rising = as_induction(loop, *low);
  std::optional<Induction> falling = as_induction(loop, *high);
  if (stays.condition != Condition::kLess || !rising || !falling || !rising->step->is_constant(1) ||
      !falling->step->is_constant(-1))
    return false;
  Simplifier simplifier(graph);
  Preheader preheader(simplifier, loop);
  auto add = [&](Node& left, Node& right) { return &simplifier.add(Op::kAdd, Type::kLong, {&left, &right}); };
  auto widen = [&](Node* value) -> Node& { return simplifier.add(Op::kConvert, Type::kLong, {value}); };
  Node* sum = add(*add(widen(rising->start), widen(falling->start)), graph.constant(Type::kLong, 1));
  test.inputs[0] = low;
  test.inputs[1] =
      &simplifier.add(Op::kConvert, Type::kInt, {&simplifier.add(Op::kShr, Type::kLong, {sum, &graph.constant(1)})});
  test.test() = stays_if_true ? stays : stays.negated();
  return true;
}

}  // namespace

bool find_counters(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    if (trip_count(loop) < tunables::narrowed_runs) continue;
    changed |= narrow_limit(graph, loop) || find_middle(graph, loop);
    std::optional<CountedLoop> counted = as_divisible(loop, Type::kLong);
    if (!counted || !has_bounded_body(loop) || std::ranges::count(loop.latch().nodes, Op::kPoll, &Node::op) == 0)
      continue;
    add_outer_loop(graph, loop, *counted,
                   [&](Block& outer) { LongCounter(graph, loop, *counted, outer).count_with_int(); });
    changed = true;
  }
  if (!changed) return false;
  graph.analyze();
  graph.apply_replacements();
  return true;
}

}  // namespace demi::jit
