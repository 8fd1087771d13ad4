// Cutting a counted loop into strips: an inner loop with no poll, and an outer one that polls after each. That is also
// how a loop with a long counter becomes one that the other passes know: each strip is counted by an int.
#include <algorithm>
#include <functional>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"
#include "runtime/base/tunables_loops.h"

namespace demi::jit {
namespace {

// The state at the latch, as the header sees it after going round.
FrameState* state_in_header(Graph& graph, const Loop& loop, FrameState* state) {
  return map_state(graph, state, [&](Node* value) {
    if (!loop.defines(*value)) return value;
    std::vector<Node*>& phis = loop.header->phis;
    auto carrier = std::ranges::find(phis, value, [](const Node* phi) { return phi->inputs[1]; });
    if (carrier != phis.end()) return *carrier;
    Node& phi = new_phi(graph, *loop.header, value->type);
    phi.inputs[0] = &graph.constant(value->type, 0);
    phi.inputs[1] = value;
    return &phi;
  });
}

Node& add_to(Graph& graph, Block& block, Op op, Type type, std::initializer_list<Node*> inputs,
             const Payload& payload = {}) {
  Node& node = graph.new_node(op, type, inputs, payload);
  insert_at_end(block, node);
  return node;
}

// Makes a state that is `first` on the way into the outer loop and `later` when that comes round; or null.
FrameState* merge_states(Graph& graph, Block& outer, const FrameState& first, const FrameState& later) {
  if (first.method != later.method || first.bci != later.bci || first.resume != later.resume ||
      first.locked != later.locked || first.slots.size() != later.slots.size() ||
      (first.caller == nullptr) != (later.caller == nullptr)) {
    return nullptr;
  }
  FrameState& merged = graph.copy(first);
  for (size_t i = 0; i < first.slots.size(); ++i) {
    std::array values{first.slots[i], later.slots[i]};
    if (values[0] == values[1]) continue;
    if (std::ranges::any_of(values, [](const Node* value) { return value == nullptr || value->is(Op::kVirtual); }))
      return nullptr;
    auto known =
        std::ranges::find_if(outer.phis, [&](const Node* phi) { return std::ranges::equal(phi->inputs, values); });
    merged.slots[i] = known != outer.phis.end() ? *known : &new_phi(graph, outer, values[0]->type);
    std::ranges::copy(values, merged.slots[i]->inputs.begin());
  }
  if (first.caller == later.caller) return &merged;
  merged.caller = merge_states(graph, outer, *first.caller, *later.caller);
  return merged.caller != nullptr ? &merged : nullptr;
}

// Lets guards move to the start of each strip.
void add_checkpoint(Graph& graph, Block& outer, const Node& first, const Node& poll) {
  Node& checkpoint = graph.copy(first);
  checkpoint.state = merge_states(graph, outer, *checkpoint.state, *poll.state);
  if (checkpoint.state != nullptr) insert_at_end(outer, checkpoint);
}

// How far the counter goes in one strip.
int32_t strip_length(const Loop& loop, const CountedLoop& counted) {
  return static_cast<int32_t>(
      std::min<int64_t>(unpolled_iterations(loop) * std::abs(counted.counter.step->bits()), 1 << 30));
}

// The limit, or what the tested value will be when it has gone so far, whichever comes first.
Node& end_of_strip(Graph& graph, Block& block, const CountedLoop& counted, int32_t length) {
  auto add = [&](Op op, Node& left, Node& right) -> Node& {
    return add_to(graph, block, op, Type::kInt, {&left, &right});
  };
  bool is_up = counted.counts_up();
  Op nearer = is_up ? Op::kMin : Op::kMax;
  Node& tested = add(Op::kAdd, counted.counter.phi->input(0), graph.constant(counted.offset));
  Node& clamped = add(nearer, tested, graph.constant(is_up ? INT32_MAX - length : INT32_MIN + length));
  return add(nearer, add(Op::kAdd, clamped, graph.constant(is_up ? length : -length)), *counted.limit);
}

// Wraps the loop in one that repeats its test and takes its poll. `shorten` makes the inner one end sooner, with code
// that it adds to the outer header.
void add_outer_loop(Graph& graph, const Loop& loop, const CountedLoop& counted,
                    const std::function<void(Block&)>& shorten) {
  Block& header = *loop.header;
  const Node* checkpoint = checkpoint_before(loop);
  auto found = std::ranges::find(loop.latch().nodes, Op::kPoll, &Node::op);
  Node& poll = **found;
  loop.latch().nodes.erase(found);
  poll.state = state_in_header(graph, loop, poll.state);

  size_t leave = loop.contains(*header.successors[0]) ? 1 : 0;
  Block& exit = *header.successors[leave];
  Block& outer = split_edge(graph, loop.preheader(), header);
  Block& retest = split_edge(graph, header, exit);
  Block& latch = graph.new_block(outer.frequency * tunables::kAnotherStrip);
  append(latch, poll);
  append(latch, graph.new_node(Op::kGoto, Type::kVoid));
  add_edge(retest, latch);
  add_edge(latch, outer);
  if (leave == 1) std::swap(retest.successors[0], retest.successors[1]);
  Node& goes_on = graph.copy(*counted.test);
  goes_on.probability() = static_cast<float>(leave == 1 ? tunables::kAnotherStrip : 1 - tunables::kAnotherStrip);
  retest.nodes.clear();
  append(retest, goes_on);

  for (Node* phi : header.phis) {
    Node& start = new_phi(graph, outer, phi->type);
    start.stamp = phi->stamp;
    start.inputs[0] = std::exchange(phi->inputs[0], &start);
    start.inputs[1] = phi;
  }
  shorten(outer);
  if (checkpoint != nullptr) add_checkpoint(graph, outer, *checkpoint, poll);
}

class LongCounter {
 public:
  LongCounter(Graph& graph, const Loop& loop, const CountedLoop& counted, Block& outer)
      : graph_(graph), loop_(loop), counted_(counted), outer_(outer) {}

  // The long stays, for whatever needs more than its low half.
  void count_with_int() {
    Node& step = graph_.constant(Type::kInt, std::abs(counted_.counter.step->bits()));
    gone_ = &new_phi(graph_, *loop_.header, Type::kInt);
    gone_->inputs[0] = &graph_.constant(0);
    gone_->inputs[1] = &add_to(graph_, loop_.latch(), Op::kAdd, Type::kInt, {gone_, &step});
    Node& test = *counted_.test;
    test.inputs[1] = &distance_to_go();
    test.inputs[0] = gone_;
    test.test() = {loop_.contains(*loop_.header->successors[0]) ? Condition::kLess : Condition::kGreaterOrEqual};
    for (const Block* block : loop_.blocks) {
      for (Node* node : std::vector(block->nodes)) {
        if (node->is(Op::kConvert) && node->type == Type::kInt && is_counting(node->input(0), kDepth)) {
          node->replacement = &low_half(node->input(0), *node);
        }
      }
    }
  }

 private:
  static constexpr int kDepth = 4;

  Node& add(Op op, Type type, std::initializer_list<Node*> inputs, const Payload& payload = {}) {
    return add_to(graph_, outer_, op, type, inputs, payload);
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

}  // namespace

void cut_into_strips(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  add_outer_loop(graph, loop, counted, [&](Block& outer) {
    std::ranges::replace(counted.test->inputs, counted.limit,
                         &end_of_strip(graph, outer, counted, strip_length(loop, counted)));
  });
}

bool narrow_counters(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    if (trip_count(loop) < tunables::kNarrowedRuns) continue;
    changed |= narrow_limit(graph, loop);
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
