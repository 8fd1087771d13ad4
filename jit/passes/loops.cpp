#include "jit/passes/loops.h"

#include <algorithm>
#include <utility>

#include "runtime/base/tunables.h"
#include "runtime/objects/object.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

// `stays` holds whenever the loop goes on.
std::optional<CountedLoop> count_by(const Loop& loop, Node& test, Comparison stays, Type type) {
  if (stays.test.is_instance_test() || stays.left->type != type) return std::nullopt;
  if (loop.defines(*stays.right)) stays = {stays.test.mirrored(), stays.right, stays.left};
  Condition condition = stays.test.condition;
  if (loop.defines(*stays.right) || condition == Condition::kEqual || condition >= Condition::kBelow)
    return std::nullopt;
  bool has_offset = stays.left->is(Op::kAdd) && stays.left->input(1).is_constant() &&
                    std::in_range<int32_t>(stays.left->input(1).bits());
  std::optional<Induction> counter = as_induction(loop, has_offset ? stays.left->input(0) : *stays.left);
  if (!counter) return std::nullopt;
  CountedLoop counted{*counter, has_offset ? stays.left->input(1).as_int() : 0, condition, stays.right, &test};
  const Node& step = *counter->step;
  if (condition == Condition::kNotEqual && !step.is_constant(1) && !step.is_constant(-1)) return std::nullopt;
  bool may_approach = counted.counts_up() ? step.stamp.high > 0 : step.stamp.low < 0;
  if (type == Type::kLong)
    may_approach = step.is_constant() && (counted.counts_up() ? step.bits() > 0 : step.bits() < 0);
  return may_approach ? std::optional(counted) : std::nullopt;
}

}  // namespace

Node* checkpoint_before(const Loop& loop) {
  const std::vector<Node*>& nodes = loop.preheader().nodes;
  return nodes.size() > 1 && nodes.end()[-2]->is(Op::kCheckpoint) ? nodes.end()[-2] : nullptr;
}

bool may_guess(const Node* checkpoint, Reason reason) {
  if (checkpoint == nullptr) return false;
  const FrameState& state = *checkpoint->state;
  return state.profile == nullptr || (state.profile->marks(state.bci) & mark_of(reason)) == 0;
}

Preheader::Preheader(Simplifier& simplifier, const Loop& loop)
    : simplifier_(simplifier), block_(loop.preheader()), jump_(&block_.last()), checkpoint_(checkpoint_before(loop)) {
  block_.nodes.pop_back();
  if (checkpoint_ != nullptr) {
    block_.nodes.pop_back();
    simplifier.origin = checkpoint_->origin;
  }
  simplifier.block = &block_;
}

Preheader::~Preheader() {
  if (checkpoint_ != nullptr) append(block_, *checkpoint_);
  append(block_, *jump_);
}

bool Preheader::require(Comparison comparison, Reason reason) {
  if (std::optional<bool> answer = simplifier_.decide(comparison)) return *answer;
  if (!may_guess(reason)) return false;
  simplifier_.add_guard(comparison, reason, checkpoint_->state);
  return true;
}

size_t size_of(const Loop& loop) {
  size_t size = 0;
  for (const Block* block : loop.blocks) size += block->nodes.size();
  return size;
}

// A callee may have a loop without a poll of its own.
bool has_bounded_body(const Loop& loop) {
  auto is_open_ended = [](const Node* node) { return is_call(*node) || node->is(Op::kNewArray); };
  return loop.is_innermost && std::ranges::none_of(loop.blocks, [&](const Block* block) {
           return std::ranges::any_of(block->nodes, is_open_ended);
         });
}

int32_t unpolled_iterations(const Loop& loop) {
  return std::max(tunables::unpolled_nodes / static_cast<int32_t>(size_of(loop)), 1);
}

bool can_peel(const Loop& loop) {
  return loop.is_innermost &&
         std::ranges::none_of(loop.blocks, [](const Block* block) { return block->last().is(Op::kMayThrow); });
}

Block& copy_loop(Duplicator& duplicator, const Loop& loop, Block& entry, BackEdge back_edge,
                 const std::function<double(const Block&)>& frequency_of_copy) {
  Block& header = *loop.header;
  std::vector<Block*> copies;
  for (const Block* block : loop.blocks) copies.push_back(&duplicator.copy(*block, frequency_of_copy(*block)));
  auto copy_of = [&](const Block& block) -> Block& { return *copies[block.order - header.order]; };
  duplicator.add_edge_like(entry, copy_of(header), header, 0);
  for (const Block* block : loop.blocks) {
    for (Block* next : block->successors) {
      bool stays_in_copy = next == &header ? back_edge == BackEdge::kToCopy : loop.contains(*next);
      Block& target = stays_in_copy ? copy_of(*next) : *next;
      duplicator.add_edge_like(copy_of(*block), target, *next, next->predecessor_index(*block));
    }
  }
  return copy_of(header);
}

Block& peel_iteration(Duplicator& duplicator, const Loop& loop, double frequency) {
  Block& preheader = loop.preheader();
  Block& first = copy_loop(duplicator, loop, preheader, BackEdge::kToOriginal, [&](const Block& block) {
    return frequency * std::min(block.frequency / loop.latch().frequency, 1.0);
  });
  remove_edge(preheader, *loop.header);
  swap_entries(*loop.header);
  return first;
}

void swap_entries(Block& header) {
  std::swap(header.predecessors[0], header.predecessors[1]);
  for (Node* phi : header.phis) std::swap(phi->inputs[0], phi->inputs[1]);
}

std::optional<Induction> as_induction(const Loop& loop, Node& node) {
  if (!node.is(Op::kPhi) || node.block != loop.header || node.is_floating() || node.is_vector()) return std::nullopt;
  const Node& next = node.input(1);
  if (!next.is(Op::kAdd) || (next.inputs[0] != &node && next.inputs[1] != &node)) return std::nullopt;
  Node* step = next.inputs[next.inputs[0] == &node ? 1 : 0];
  return loop.defines(*step) ? std::nullopt : std::optional(Induction{&node, node.inputs[0], step});
}

std::optional<int32_t> stride_of(const Loop& loop, const LinearSum& sum) {
  uint32_t stride = 0;
  for (auto [node, factor] : sum.terms()) {
    if (!loop.defines(*node)) continue;
    std::optional<Induction> induction = as_induction(loop, *node);
    if (!induction || !induction->step->is_constant()) return std::nullopt;
    stride += factor * induction->step->as_int();
  }
  return static_cast<int32_t>(stride);
}

Node& first_value(Simplifier& preheader, const Loop& loop, const LinearSum& sum) {
  Node* total = &preheader.graph().constant(sum.constant());
  for (auto [node, factor] : sum.terms()) {
    Node* start = loop.defines(*node) ? current(node->inputs[0]) : node;
    Node& term = preheader.add(Op::kMul, Type::kInt, {start, &preheader.graph().constant(Type::kInt, factor)});
    total = &preheader.add(Op::kAdd, Type::kInt, {&term, total});
  }
  return *total;
}

namespace {

std::optional<uint64_t> long_stride_within(int depth, const Loop& loop, Node& value, std::vector<Node*>& widened) {
  if (!loop.defines(value)) return 0;
  if (std::optional<Induction> induction = as_induction(loop, value); induction && induction->step->is_constant())
    return induction->step->bits();
  if (value.is(Op::kConvert) && value.input(0).type == Type::kInt) {
    widened.push_back(value.inputs[0]);
    return stride_of(loop, LinearSum(value.inputs[0]));
  }
  bool is_scaled = (value.is(Op::kShl) || value.is(Op::kMul)) && value.input(1).is_constant();
  if (depth == 0 || (!is_scaled && !value.is(Op::kAdd) && !value.is(Op::kSub))) return std::nullopt;
  std::optional<uint64_t> left = long_stride_within(depth - 1, loop, value.input(0), widened);
  std::optional<uint64_t> right = long_stride_within(depth - 1, loop, value.input(1), widened);
  if (!left || !right) return std::nullopt;
  if (!is_scaled) return value.is(Op::kAdd) ? *left + *right : *left - *right;
  return value.is(Op::kShl) ? *left << (value.input(1).bits() & 63) : *left * value.input(1).bits();
}

}  // namespace

std::optional<int64_t> long_stride_of(const Loop& loop, Node& value, std::vector<Node*>& widened) {
  return long_stride_within(tunables::vector_address_depth, loop, value, widened);
}

Node& first_long(Simplifier& preheader, const Loop& loop, Node& value) {
  if (!loop.defines(value)) return value;
  if (value.type == Type::kInt) return first_value(preheader, loop, LinearSum(&value));
  if (value.is(Op::kPhi)) return *current(value.inputs[0]);
  Node& copy = preheader.graph().copy(value);
  for (Node*& input : copy.inputs) input = &first_long(preheader, loop, *input);
  return preheader.add(copy);
}

bool is_element_access(const Node& node) {
  return is_access(node) && node.index() != nullptr && node.index()->type == Type::kInt &&
         node.access().offset == kArrayDataOffset && node.access().alias == array_alias(node.access().type);
}

std::optional<CountedLoop> as_counted(const Loop& loop, Type counter) {
  for (Block* block : loop.blocks) {
    if (block->loop != &loop || !block->dominates(loop.latch())) continue;
    Node& last = block->last();
    if (!last.is(Op::kIf) || loop.contains(*block->successors[0]) == loop.contains(*block->successors[1])) continue;
    Comparison stays = loop.contains(*block->successors[0]) ? Comparison::of(last) : Comparison::of(last).negated();
    if (std::optional<CountedLoop> counted = count_by(loop, last, stays, counter)) return counted;
  }
  return std::nullopt;
}

bool has_small_steps(const Loop& loop, const CountedLoop& counted) {
  constexpr int kLargestStep = 1 << 16;
  const Node& step = *counted.counter.step;
  return counted.test == &loop.header->last() && step.is_constant() && step.bits() >= -kLargestStep &&
         step.bits() <= kLargestStep;
}

bool can_repeat_header(const Loop& loop) {
  auto has_effect = [](const Node* node) { return node->has(kWrites | kBarrier | kUnique); };
  return can_peel(loop) && std::ranges::none_of(loop.header->nodes, has_effect);
}

std::optional<CountedLoop> as_divisible(const Loop& loop, Type counter) {
  if (!can_repeat_header(loop)) return std::nullopt;
  std::optional<CountedLoop> counted = as_counted(loop, counter);
  return counted && has_small_steps(loop, *counted) ? counted : std::nullopt;
}

// It stops at the end of the ints instead of wrapping round.
Node& limit_for_several(Simplifier& preheader, const CountedLoop& counted, int iterations) {
  Graph& graph = preheader.graph();
  bool is_up = counted.counts_up();
  int64_t reach = (iterations - 1) * counted.counter.step->bits();
  if (counted.is_inclusive()) reach += is_up ? -1 : 1;
  Node& furthest = graph.constant(Type::kInt, (is_up ? INT32_MIN : INT32_MAX) + reach);
  Node& clamped = preheader.add(is_up ? Op::kMax : Op::kMin, Type::kInt, {counted.limit, &furthest});
  return preheader.add(Op::kSub, Type::kInt, {&clamped, &graph.constant(Type::kInt, reach)});
}

// Peels the iterations, and bends them into a loop whose one way out by the counter leads to the old one.
void copy_in_front(Graph& graph, Duplicator& duplicator, const Loop& loop, const CountedLoop& counted, Node& limit,
                   int iterations, double rounds) {
  Block& header = *loop.header;
  size_t stay = loop.contains(*header.successors[0]) ? 0 : 1;
  double entries = loop.preheader().frequency;
  Block& first = peel_iteration(duplicator, loop, rounds);
  for (int copies = 1; copies < iterations; ++copies) {
    std::erase_if(loop.preheader().nodes, [](const Node* node) { return node->is(Op::kPoll); });
    Block& next = peel_iteration(duplicator, loop, rounds);
    keep_only_successor(graph, next, *next.successors[stay]);
  }
  duplicator.add_edge_like(loop.preheader(), first, header, 0);
  remove_edge(loop.preheader(), header);

  remove_edge(first, *header.successors[1 - stay]);
  add_edge(first, header);
  for (Node* phi : header.phis) add_phi_input(graph, *phi, *phi);
  swap_entries(header);
  Node& test = first.last();
  test.inputs[0] = test.inputs[test.inputs[0] == counted.limit ? 1 : 0];
  test.inputs[1] = &limit;
  test.test() = {counted.counts_up() ? Condition::kLess : Condition::kGreater};
  first.frequency = rounds + entries;
  test.probability() = static_cast<float>(rounds / first.frequency);
}

void leave_remainder(const Loop& loop, double entries, int iterations) {
  double scale = entries * (iterations - 1) / 2 / loop.latch().frequency;
  for (Block* block : loop.blocks) block->frequency *= scale;
  loop.header->frequency += entries;
}

}  // namespace demi::jit
