// Cutting a long counted loop into strips: an inner loop with no poll, and an outer one that polls after each.
#include <algorithm>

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

// The limit, or what the tested value will be after so many steps of one, whichever comes first.
Node& end_of_strip(Graph& graph, Block& block, const CountedLoop& counted, int32_t iterations) {
  auto add = [&](Op op, Node& left, Node& right) -> Node& {
    Node& node = graph.new_node(op, Type::kInt, {&left, &right});
    insert_at_end(block, node);
    return node;
  };
  bool is_up = counted.counts_up();
  Op nearer = is_up ? Op::kMin : Op::kMax;
  Node& tested = add(Op::kAdd, counted.counter.phi->input(0), graph.constant(counted.offset));
  Node& clamped = add(nearer, tested, graph.constant(is_up ? INT32_MAX - iterations : INT32_MIN + iterations));
  return add(nearer, add(Op::kAdd, clamped, graph.constant(is_up ? iterations : -iterations)), *counted.limit);
}

}  // namespace

void cut_into_strips(Graph& graph, const Loop& loop, const CountedLoop& counted, int32_t iterations) {
  Block& header = *loop.header;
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
  std::ranges::replace(counted.test->inputs, counted.limit, &end_of_strip(graph, outer, counted, iterations));
}

}  // namespace demi::jit
