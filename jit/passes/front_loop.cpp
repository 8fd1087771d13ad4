#include "jit/passes/front_loop.h"

#include "jit/passes/editing.h"

namespace demi::jit {

std::optional<CountedLoop> as_straight(const Loop& loop) {
  constexpr int kLargestStep = 1 << 16;
  if (loop.blocks.size() != 2 || loop.header->nodes.size() != 1) return std::nullopt;
  std::optional<CountedLoop> counted = as_counted(loop);
  if (!counted || counted->test != &loop.header->last()) return std::nullopt;
  const Node& step = *counted->counter.step;
  return step.is_constant() && std::abs(step.number) <= kLargestStep ? counted : std::nullopt;
}

double trip_count(const Loop& loop) { return loop.latch().frequency / loop.preheader().frequency; }

// The test is strict, and the limit stops at the end of the ints instead of wrapping round.
Node& FrontLoop::limit(Simplifier& preheader) const {
  bool is_up = counted_.counts_up();
  int64_t reach = (iterations_ - 1) * counted_.counter.step->number;
  if (counted_.is_inclusive()) reach += is_up ? -1 : 1;
  Node& furthest = graph_.constant(Type::kInt, (is_up ? INT32_MIN : INT32_MAX) + reach);
  Node& clamped = preheader.add(is_up ? Op::kMax : Op::kMin, Type::kInt, {counted_.limit, &furthest});
  return preheader.add(Op::kSub, Type::kInt, {&clamped, &graph_.constant(Type::kInt, reach)});
}

void FrontLoop::open(Node& limit) {
  Block& preheader = loop_.preheader();
  double entries = preheader.frequency;
  double rounds = loop_.latch().frequency / iterations_;
  exit = &split_edge(graph_, preheader, *loop_.header);
  header = &split_edge(graph_, preheader, *exit);
  body = &graph_.new_block(rounds);
  append(*body, graph_.new_node(Op::kGoto, Type::kVoid));
  add_edge(*header, *body);
  add_edge(*body, *header);
  std::swap(header->successors[0], header->successors[1]);
  header->frequency = rounds + entries;
  loop_.latch().frequency = entries * (iterations_ - 1) / 2;
  loop_.header->frequency = loop_.latch().frequency + entries;

  counter = &add_phi(*counted_.counter.start, counted_.counter.phi);
  Node& test = graph_.copy(*counted_.test);
  test.inputs[0] = counter;
  test.inputs[1] = &limit;
  test.test = {counted_.counts_up() ? Condition::kLess : Condition::kGreater};
  test.probability = static_cast<float>(rounds / header->frequency);
  header->nodes.clear();
  append(*header, test);
  counted_.counter.phi->inputs[0] = counter;
}

Node& FrontLoop::add_phi(Node& start, const Node* model) {
  Node& phi = new_phi(graph_, *header, start.type);
  phi.inputs[0] = &start;
  phi.lanes = start.lanes;
  phi.lane_type = start.lane_type;
  if (model != nullptr) phi.stamp = model->stamp;
  return phi;
}

}  // namespace demi::jit
