#include "jit/passes/loops.h"

#include <algorithm>

#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

// `stays` holds whenever the loop goes on.
std::optional<CountedLoop> count_by(const Loop& loop, Node& test, Comparison stays) {
  if (stays.test.is_instance_test() || stays.left->type != Type::kInt) return std::nullopt;
  if (loop.defines(*stays.right)) stays = {stays.test.mirrored(), stays.right, stays.left};
  Condition condition = stays.test.condition;
  if (loop.defines(*stays.right) || condition == Condition::kEqual || condition >= Condition::kBelow)
    return std::nullopt;
  bool has_offset = stays.left->is(Op::kAdd) && stays.left->input(1).is_constant();
  std::optional<Induction> counter = as_induction(loop, has_offset ? stays.left->input(0) : *stays.left);
  if (!counter) return std::nullopt;
  CountedLoop counted{*counter, has_offset ? stays.left->input(1).as_int() : 0, condition, stays.right, &test};
  const Node& step = *counter->step;
  if (condition == Condition::kNotEqual && !step.is_constant(1) && !step.is_constant(-1)) return std::nullopt;
  bool may_approach = counted.counts_up() ? step.stamp.high > 0 : step.stamp.low < 0;
  return may_approach ? std::optional(counted) : std::nullopt;
}

}  // namespace

Preheader::Preheader(Simplifier& simplifier, const Loop& loop)
    : simplifier_(simplifier), block_(loop.preheader()), jump_(&block_.last()) {
  block_.nodes.pop_back();
  if (!block_.nodes.empty() && block_.last().is(Op::kCheckpoint)) {
    checkpoint_ = &block_.last();
    block_.nodes.pop_back();
    simplifier.method = checkpoint_->method;
    simplifier.bci = checkpoint_->bci;
  }
  simplifier.block = &block_;
}

Preheader::~Preheader() {
  if (checkpoint_ != nullptr) append(block_, *checkpoint_);
  append(block_, *jump_);
}

bool Preheader::may_guess(Reason reason) const {
  if (checkpoint_ == nullptr) return false;
  const FrameState& state = *checkpoint_->state;
  return state.profile == nullptr || (state.profile->marks(state.bci) & mark_of(reason)) == 0;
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

bool can_peel(const Loop& loop) {
  return loop.is_innermost &&
         std::ranges::none_of(loop.blocks, [](const Block* block) { return block->last().is(Op::kMayThrow); });
}

Block& peel_iteration(Duplicator& duplicator, const Loop& loop, double frequency) {
  Block& header = *loop.header;
  Block& preheader = loop.preheader();
  std::vector<Block*> copies;
  for (const Block* block : loop.blocks) {
    copies.push_back(&duplicator.copy(*block, frequency * std::min(block->frequency / loop.latch().frequency, 1.0)));
  }
  auto copy_of = [&](const Block& block) -> Block& { return *copies[block.order - header.order]; };
  duplicator.add_edge_like(preheader, copy_of(header), header, 0);
  for (const Block* block : loop.blocks) {
    for (Block* next : block->successors) {
      Block& target = loop.contains(*next) && next != &header ? copy_of(*next) : *next;
      duplicator.add_edge_like(copy_of(*block), target, *next, next->predecessor_index(*block));
    }
  }
  remove_edge(preheader, header);
  swap_entries(header);
  return copy_of(header);
}

void swap_entries(Block& header) {
  std::swap(header.predecessors[0], header.predecessors[1]);
  for (Node* phi : header.phis) std::swap(phi->inputs[0], phi->inputs[1]);
}

std::optional<Induction> as_induction(const Loop& loop, Node& node) {
  if (!node.is(Op::kPhi) || node.block != loop.header || node.type != Type::kInt) return std::nullopt;
  const Node& next = node.input(1);
  if (!next.is(Op::kAdd) || (next.inputs[0] != &node && next.inputs[1] != &node)) return std::nullopt;
  Node* step = next.inputs[next.inputs[0] == &node ? 1 : 0];
  return loop.defines(*step) ? std::nullopt : std::optional(Induction{&node, node.inputs[0], step});
}

std::optional<CountedLoop> as_counted(const Loop& loop) {
  for (Block* block : loop.blocks) {
    if (block->loop != &loop || !block->dominates(loop.latch())) continue;
    Node& last = block->last();
    if (!last.is(Op::kIf) || loop.contains(*block->successors[0]) == loop.contains(*block->successors[1])) continue;
    Comparison stays = loop.contains(*block->successors[0]) ? Comparison::of(last) : Comparison::of(last).negated();
    if (std::optional<CountedLoop> counted = count_by(loop, last, stays)) return counted;
  }
  return std::nullopt;
}

std::optional<CountedLoop> as_divisible(const Loop& loop) {
  constexpr int kLargestStep = 1 << 16;
  auto has_effect = [](const Node* node) { return node->has(kWrites | kBarrier | kUnique); };
  if (!can_peel(loop) || std::ranges::any_of(loop.header->nodes, has_effect)) return std::nullopt;
  std::optional<CountedLoop> counted = as_counted(loop);
  if (!counted || counted->test != &loop.header->last()) return std::nullopt;
  const Node& step = *counted->counter.step;
  return step.is_constant() && std::abs(step.bits()) <= kLargestStep ? counted : std::nullopt;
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

void leave_remainder(const Loop& loop, double entries, int iterations) {
  double scale = entries * (iterations - 1) / 2 / loop.latch().frequency;
  for (Block* block : loop.blocks) block->frequency *= scale;
  loop.header->frequency += entries;
}

}  // namespace demi::jit
