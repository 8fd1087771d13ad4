// Makes addresses and checks as cheap as they can be, in ways that other passes could not see through. It runs last.
// After: no Checkpoint is left; a constant part of an index is in the access's offset; a null check directly before an
//        access to that object is made by the access's fault; and a store into a new object has no barrier.
#include <algorithm>

#include "jit/passes/passes.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

// Any larger and an access through null might leave kNullRegion, or the offset overflow.
constexpr int64_t kLargestOffset = kNullRegion.end / 2;

void fold_index(Node& node) {
  Node* index = node.index();
  if (index == nullptr) return;
  int shift = index->type == Type::kInt ? size_shift(node.access().type) : 0;
  auto is_small = [&](const Node& part) {
    return part.is_constant() && part.bits() > -(kLargestOffset >> 4) && part.bits() < kLargestOffset >> 4;
  };
  if (is_small(*index)) {
    node.access().offset += index->as_int() * (1 << shift);
    node.inputs[1] = node.inputs.back();
    node.inputs = node.inputs.first(node.inputs.size() - 1);
  } else if (index->is(Op::kAdd) && is_small(index->input(1))) {
    // An int index is not negative, and its register is not sign-extended, so what is left must not be negative either.
    if (index->type == Type::kInt && index->input(1).bits() > 0 && index->input(0).stamp.low < 0) return;
    node.access().offset += index->input(1).as_int() * (1 << shift);
    node.inputs[1] = index->inputs[0];
  }
}

bool is_null_check(const Node& node) {
  return node.is(Op::kGuard) && node.as<Check>().reason == Reason::kNull &&
         node.test().condition == Condition::kNotEqual && node.input(0).type == Type::kRef &&
         node.input(1).is_constant(0) && !node.input(0).is_constant() &&
         (node.state->profile == nullptr ||
          (node.state->profile->marks(node.state->bci) & mark_of(Reason::kNull)) == 0);
}

bool faults_on_null(const Node& node, const Node& object) {
  if (node.is(Op::kLoadClass) || node.is(Op::kArrayLength)) return node.inputs[0] == &object;
  return is_access(node) && node.inputs[0] == &object && node.index() == nullptr && node.access().offset >= 0 &&
         node.access().offset < kLargestOffset && !node.is_vector();
}

void make_null_checks_implicit(Block& block) {
  for (auto check = block.nodes.begin(); check != block.nodes.end(); ++check) {
    if (!is_null_check(**check)) continue;
    auto access = std::find_if(check + 1, block.nodes.end(), [](const Node* node) { return node->has(~kCommutes); });
    if (!faults_on_null(**access, (*check)->input(0))) continue;
    (*access)->state = (*check)->state;
    *check = nullptr;
  }
  std::erase(block.nodes, nullptr);
}

void skip_barriers(Block& block) {
  const Node* fresh = nullptr;
  for (Node* node : block.nodes) {
    if (node->has(kSafepoint)) fresh = is_allocation(*node) ? node : nullptr;
    if (node->is(Op::kStore)) node->access().skips_barrier = node->inputs[0] == fresh || node->stored().is_constant(0);
  }
}

}  // namespace

bool lower(Graph& graph) {
  for (Block* block : graph.blocks) {
    std::erase_if(block->nodes, [](const Node* node) { return node->is(Op::kCheckpoint); });
    for (Node* node : block->nodes) {
      if (is_access(*node)) fold_index(*node);
    }
  }
  remove_dead_code(graph);
  for (Block* block : graph.blocks) {
    make_null_checks_implicit(*block);
    skip_barriers(*block);
  }
  return true;
}

}  // namespace demi::jit
