// Cutting a counted loop into strips: an inner loop with no poll, and an outer one that polls after each.
#include <algorithm>
#include <functional>

#include "jit/passes/loops.h"
#include "runtime/base/tunables.h"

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

// The limit, or what the tested value will be when it has gone so far, whichever comes first.
Node& end_of_strip(Graph& graph, Block& block, const CountedLoop& counted, int32_t length) {
  auto add = [&](Op op, Node& left, Node& right) -> Node& {
    return insert_at_end(graph, block, op, Type::kInt, {&left, &right});
  };
  bool is_up = counted.counts_up();
  Op nearer = is_up ? Op::kMin : Op::kMax;
  Node& tested = add(Op::kAdd, counted.counter.phi->input(0), graph.constant(counted.offset));
  Node& clamped = add(nearer, tested, graph.constant(is_up ? INT32_MAX - length : INT32_MIN + length));
  return add(nearer, add(Op::kAdd, clamped, graph.constant(is_up ? length : -length)), *counted.limit);
}

}  // namespace

int32_t strip_length(const Loop& loop, const CountedLoop& counted) {
  const Node& step = *counted.counter.step;
  return static_cast<int32_t>(
      std::min<int64_t>(unpolled_iterations(loop) * (step.is_constant() ? std::abs(step.bits()) : 1), 1 << 30));
}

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
  Block& latch = graph.new_block(outer.frequency * tunables::another_strip_probability);
  append(latch, poll);
  append(latch, graph.new_node(Op::kGoto, Type::kVoid));
  add_edge(retest, latch);
  add_edge(latch, outer);
  if (leave == 1) std::swap(retest.successors[0], retest.successors[1]);
  Node& goes_on = graph.copy(*counted.test);
  goes_on.probability() =
      static_cast<float>(leave == 1 ? tunables::another_strip_probability : 1 - tunables::another_strip_probability);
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

void cut_into_strips(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  add_outer_loop(graph, loop, counted, [&](Block& outer) {
    std::ranges::replace(counted.test->inputs, counted.limit,
                         &end_of_strip(graph, outer, counted, strip_length(loop, counted)));
  });
}

}  // namespace demi::jit
