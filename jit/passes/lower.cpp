// Makes addresses and checks as cheap as they can be, in ways that other passes could not see through. It runs last.
// After: no Checkpoint is left; a constant part of an index is in the access's offset; a null check directly before an
//        access to that object is made by the access's fault; and a store into a new object has no barrier, and
//        no full fence. Fences have no inputs. Wide references are decoded.
#include <algorithm>
#include <vector>

#include "jit/passes/linear_sum.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

// Any larger and an access through null might leave kNullRegion, or the offset overflow.
constexpr int64_t kLargestOffset = kNullRegion.end / 2;

bool is_small(int64_t distance) { return distance > -(kLargestOffset >> 4) && distance < kLargestOffset >> 4; }

void move_index(Node& access, Node& index, int32_t distance) {
  access.access().offset += distance * (index.type == Type::kInt ? 1 << size_shift(access.access().type) : 1);
  access.inputs[1] = &index;
}

void fold_constant_part(Node& access) {
  Node& index = *access.index();
  if (index.is_constant() && is_small(index.bits())) {
    move_index(access, index, index.as_int());
    access.inputs[1] = access.inputs.back();
    access.inputs = access.inputs.first(access.inputs.size() - 1);
  } else if (index.is(Op::kAdd) && index.input(1).is_constant() && is_small(index.input(1).bits())) {
    // An int index is not negative, and its register is not sign-extended, so what is left must not be negative either.
    if (index.type == Type::kInt && index.input(1).bits() > 0 && index.input(0).stamp.low < 0) return;
    move_index(access, index.input(0), index.input(1).as_int());
  }
  // An address with no object may be a sum too.
  if (Node* sum = access.index(); sum != nullptr && sum->type == Type::kLong && sum->is(Op::kAdd) &&
                                  access.input(0).is_constant(0) && !sum->input(1).is_constant()) {
    std::ranges::copy(sum->inputs, access.inputs.begin());
  }
}

// Lets the accesses of a loop share one index if theirs are a constant apart, as those of unrolled iterations are.
class SharedIndexes {
 public:
  void fold(Node& access) {
    bool may_share =
        access.block->loop != nullptr && access.index()->type == Type::kInt && !access.index()->is_constant();
    if (may_share && reuse(access)) return;
    fold_constant_part(access);
    if (may_share && access.index() != nullptr)
      latest_[count_++ % latest_.size()] = {&access, LinearSum(access.index())};
  }

 private:
  bool reuse(Node& access) const {
    LinearSum sum(access.index());
    for (const auto& [other, other_sum] : std::span(latest_).first(std::min(count_, latest_.size()))) {
      std::optional<int32_t> distance = other_sum.distance_to(sum);
      if (!distance || !is_small(*distance) || other->block->loop != access.block->loop ||
          !other->block->dominates(*access.block))
        continue;
      move_index(access, *other->index(), *distance);
      return true;
    }
    return false;
  }

  std::vector<std::pair<const Node*, LinearSum>> latest_{tunables::shared_indexes};
  size_t count_ = 0;
};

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

// No other thread can tell when a field is written in an object that it cannot yet reach.
void relax_fences(Block& block) {
  std::vector<const Node*> unshared;
  for (Node* node : block.nodes) {
    if (node->is(Op::kFence) && !node->inputs.empty()) {
      if (std::ranges::count(unshared, node->inputs[0]) != 0) node->as<Ordering>() = Ordering::kAcquireRelease;
      node->inputs = {};
    }
    for (const Node* input : node->inputs.subspan(is_access(*node) ? 1 : 0)) std::erase(unshared, input);
    if (node->is(Op::kNew) && std::ssize(unshared) < tunables::load_search_steps) unshared.push_back(node);
  }
}

}  // namespace

bool lower(Graph& graph) {
  SharedIndexes indexes;
  for (Block* block : graph.blocks) {
    std::erase_if(block->nodes, [](const Node* node) { return node->is(Op::kCheckpoint); });
    relax_fences(*block);
    for (Node* node : block->nodes) {
      if (is_access(*node) && node->index() != nullptr) indexes.fold(*node);
    }
  }
  remove_dead_code(graph);
  for (Block* block : graph.blocks) {
    make_null_checks_implicit(*block);
    skip_barriers(*block);
  }
  if (graph.is_wide) decode_references(graph);
  return true;
}

}  // namespace demi::jit
