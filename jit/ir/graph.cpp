#include "jit/ir/graph.h"

#include <algorithm>
#include <string_view>

#include "runtime/base/fatal.h"

namespace demi::jit {
namespace {

// Calls `visit(Node*&)` for each input of each node, and for each value in each state and Virtual node once.
template <typename Visit>
void for_each_use(Graph& graph, Visit visit) {
  uint32_t mark = graph.new_visit();
  auto in_state = [&](auto& self, Node*& value) -> void {
    visit(value);
    if (!value->is(Op::kVirtual)) return;
    for (Node*& field : value->inputs) self(self, field);
  };
  auto in_node = [&](Node* node) {
    for (Node*& input : node->inputs) visit(input);
    for_each_unseen_slot(node->state, mark, [&](Node*& value) { in_state(in_state, value); });
  };
  for (Block* block : graph.blocks) {
    std::for_each(block->phis.begin(), block->phis.end(), in_node);
    std::for_each(block->nodes.begin(), block->nodes.end(), in_node);
  }
}

}  // namespace

size_t Block::predecessor_index(const Block& predecessor) const {
  return std::find(predecessors.begin(), predecessors.end(), &predecessor) - predecessors.begin();
}

void Block::set_dominator(Block* immediate) {
  dominator = immediate;
  depth_ = immediate == nullptr ? 0 : immediate->depth_ + 1;
  skip_ = immediate == nullptr ? this : immediate;
  // Two skips of equal length join into one, as in a skew-binary number.
  if (skip_->depth_ - skip_->skip_->depth_ == skip_->skip_->depth_ - skip_->skip_->skip_->depth_) {
    skip_ = skip_->skip_->skip_;
  }
}

bool Block::dominates(const Block& other) const {
  const Block* block = &other;
  while (block->depth_ > depth_) block = block->skip_->depth_ >= depth_ ? block->skip_ : block->dominator;
  return block == this;
}

Block& Block::common_dominator(Block& other) {
  Block* block = this;
  while (!block->dominates(other)) block = block->skip_->dominates(other) ? block->dominator : block->skip_;
  return *block;
}

Block& Graph::new_block(double frequency) {
  Block& block = all_blocks_.emplace_back();
  block.id = all_blocks_.size() - 1;
  block.frequency = frequency;
  blocks.push_back(&block);
  return block;
}

Node& Graph::new_node(Op op, ValueType type, std::span<Node* const> inputs, const Payload& payload) {
  Node& node =
      make(Node{.op = op, .type = type, .payload = std::holds_alternative<None>(payload) ? info(op).payload : payload});
  node.id = node_count_++;
  node.inputs = keep(inputs);
  return node;
}

Node& Graph::copy(const Node& node) {
  Node& twin = make(node);
  twin.id = node_count_++;
  twin.inputs = keep<Node*>(node.inputs);
  twin.guards = {};
  twin.block = nullptr;
  return twin;
}

FrameState& Graph::copy(const FrameState& state) {
  FrameState& twin = make(state);
  twin.slots = keep<Node*>(state.slots);
  twin.visit = 0;
  return twin;
}

Node& Graph::constant(Type type, int64_t bits) {
  Node& node = shared_constant(type, bits);
  node.as<Literal>().uses.as_number = type != Type::kRef;
  return node;
}

Node& Graph::constant(const Class& klass) {
  Node& node = address(Type::kInt, &klass);
  node.as<Literal>().uses.as_class = true;
  return node;
}

Literal::Uses Graph::uses_of(int64_t bits) const {
  Literal::Uses all;
  for (const auto& constants : constants_) {
    auto found = constants.find(bits);
    if (found == constants.end()) continue;
    all.as_number |= found->second->as<Literal>().uses.as_number;
    all.as_class |= found->second->as<Literal>().uses.as_class;
  }
  return all;
}

Node& Graph::shared_constant(Type type, int64_t bits) {
  if (type == Type::kInt) bits = static_cast<int32_t>(bits);
  if (type == Type::kFloat) bits = static_cast<uint32_t>(bits);
  Node*& node = constants_[std::string_view("IJFDL").find(static_cast<char>(type))][bits];
  if (node != nullptr) return *node;
  node = &new_node(Op::kConstant, type, {}, Literal{bits});
  if (type == Type::kInt) node->stamp = Stamp::range(node->as_int(), node->as_int());
  return *node;
}

void Graph::apply_replacements() {
  auto is_replaced = [](const Node* node) { return node->replacement != nullptr; };
  for (Block* block : blocks) {
    std::erase_if(block->phis, is_replaced);
    std::erase_if(block->nodes, is_replaced);
  }
  for_each_use(*this, [](Node*& use) { use = current(use); });
}

void append(Block& block, Node& node) {
  node.block = &block;
  (node.is(Op::kPhi) ? block.phis : block.nodes).push_back(&node);
}

void insert_at_end(Block& block, Node& node) {
  DEMI_ASSERT(!block.last().is(Op::kMayThrow));
  node.block = &block;
  block.nodes.insert(block.nodes.end() - 1, &node);
}

void add_edge(Block& from, Block& to) {
  from.successors.push_back(&to);
  to.predecessors.push_back(&from);
}

void remove_edge(Block& from, Block& to) {
  auto index = static_cast<ptrdiff_t>(to.predecessor_index(from));
  to.predecessors.erase(to.predecessors.begin() + index);
  std::erase(from.successors, &to);
  for (Node* phi : to.phis) {
    std::shift_left(phi->inputs.begin() + index, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(to.predecessors.size());
  }
}

void keep_only_successor(Graph& graph, Block& block, Block& kept) {
  for (Block* successor : std::vector(block.successors)) {
    if (successor != &kept) remove_edge(block, *successor);
  }
  block.nodes.pop_back();
  append(block, graph.new_node(Op::kGoto, Type::kVoid));
  kept.frequency = std::max(kept.frequency, block.frequency);
}

}  // namespace demi::jit
