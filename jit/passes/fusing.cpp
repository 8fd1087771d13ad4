// Moves a value that has one use down to just before it, if one instruction may be able to do both, and marks it.
// The emitter decides, since it knows the registers: see backend/emit_fused.cpp.
// After: Node::is_fused is set. No node may be added or moved.
#include <algorithm>
#include <utility>

#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

std::vector<uint32_t> count_uses(Graph& graph) {
  std::vector<uint32_t> uses(graph.node_count());
  uint32_t visit = graph.new_visit();
  auto use = [&](const Node& value) { ++uses[value.id]; };
  for (const Block* block : graph.blocks) {
    for (const std::vector<Node*>* nodes : {&block->phis, &block->nodes}) {
      for (const Node* node : *nodes) {
        for (const Node* input : node->inputs) use(*input);
        for_each_unseen_slot(node->state, visit, [&](Node* value) { for_each_state_value(*value, use); });
      }
    }
  }
  return uses;
}

bool is_from_memory(const Node& node) { return node.is(Op::kLoad) || node.is(Op::kArrayLength); }

bool may_absorb(const Node& user, const Node& value) {
  if (is_from_memory(value)) {
    return (user.op >= Op::kAdd && user.op <= Op::kXor) || user.is(Op::kMin) || user.is(Op::kMax) ||
           user.is(Op::kConvert) || user.has(kTests);
  }
  if (value.is_vector() || value.is_floating()) return false;
  if (user.is(Op::kStore))
    return &user.stored() == &value && value.inputs.size() == 2 && value.op >= Op::kAdd && value.op <= Op::kXor;
  if (user.is(Op::kAdd)) return value.is(Op::kShl) && value.input(1).is_constant();
  if (user.is(Op::kAnd))
    return value.is(Op::kNeg) || ((value.is(Op::kXor) || value.is(Op::kAdd)) && value.input(1).is_constant(-1));
  if (!user.has(kTests) || !user.input(1).is_constant(0)) return false;
  Condition condition = user.test().condition;
  return value.is(Op::kAnd) ||
         (tells_overflow(value.op) && (condition == Condition::kEqual || condition == Condition::kNotEqual));
}

class Fusing {
 public:
  explicit Fusing(Graph& graph) : uses_(count_uses(graph)) {}

  void visit(Block& block) {
    nodes_ = &block.nodes;
    for (size_t at = 0; at < block.nodes.size(); ++at) {
      Node& user = *block.nodes[at];
      if (user.inputs.empty() || is_call(user)) continue;
      size_t last = user.has(kTests) ? 1 : user.inputs.size() - 1;
      if (!is_updated(user, user.input(0), at) && fuse(user.input(last), at)) continue;
      // Instructions take memory on the right.
      if (fuse(user.input(0), at) && user.has(kCommutes) && !user.input(1).is_constant())
        std::swap(user.inputs[0], user.inputs[1]);
    }
  }

 private:
  // Whether the next node stores the result where the value was loaded from.
  bool is_updated(const Node& user, const Node& value, size_t at) const {
    if (!value.is(Op::kLoad) || user.has(kEndsBlock)) return false;
    const Node& next = *(*nodes_)[at + 1];
    return next.is(Op::kStore) && &next.stored() == &user && next.inputs[0] == value.inputs[0];
  }

  bool fuse(Node& value, size_t at) {
    std::vector<Node*>& nodes = *nodes_;
    if (value.block != nodes[at]->block || uses_[value.id] != 1 || !may_absorb(*nodes[at], value)) return false;
    size_t from = at - 1;
    for (; nodes[from] != &value; --from) {
      // What is fused already stays together, and a load that is a null check stays where it is.
      bool is_stuck = value.state != nullptr || nodes[from]->has(kWrites | kBarrier | kSafepoint);
      if (is_stuck || std::cmp_greater_equal(at - from, tunables::fusing_distance)) return false;
    }
    if (from + 1 != at && from > 0 && nodes[from - 1]->is_fused) return false;
    std::rotate(&nodes[from], &nodes[from + 1], &nodes[at]);
    return value.is_fused = true;
  }

  std::vector<uint32_t> uses_;
  std::vector<Node*>* nodes_ = nullptr;
};

}  // namespace

bool fuse_instructions(Graph& graph) {
  Fusing fusing(graph);
  for (Block* block : graph.blocks) fusing.visit(*block);
  return true;
}

}  // namespace demi::jit
