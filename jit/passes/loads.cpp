// Removes loads whose values are known, stores of what is there already, and stores that are overwritten unseen.
// Each load looks back, for a bounded number of steps, for an access to the same place or for the allocation of its
// object. Where paths bring different values, round a loop too, it gets a phi.
// After: blocks and edges are unchanged.
#include <algorithm>
#include <optional>

#include "jit/passes/alias_set.h"
#include "jit/passes/editing.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

enum class Overlap : uint8_t { kNone, kPossible, kSame };

// An allocation differs from every value that existed before it.
bool is_newer(const Node& object, const Node& other) {
  if (!is_allocation(object)) return false;
  return is_allocation(other) || other.is_constant() || other.is(Op::kParameter) ||
         (other.block != object.block && other.block->dominates(*object.block));
}

// An access's index as a node and a constant. Either may be missing.
std::pair<const Node*, int64_t> split_index(const Node& access) {
  const Node* index = current(access.index());
  if (index == nullptr || index->is_constant()) return {nullptr, index == nullptr ? 0 : index->bits()};
  if (!index->is(Op::kAdd) || !index->input(1).is_constant()) return {index, 0};
  return {current(index->inputs[0]), index->input(1).bits()};
}

Overlap overlap(const Node& first, const Node& second) {
  Alias alias = first.access().alias;
  if (alias == kAnyMemory || second.access().alias == kAnyMemory) return Overlap::kPossible;
  if (alias != second.access().alias) return Overlap::kNone;
  const Node& first_base = *current(first.inputs[0]);
  const Node& second_base = *current(second.inputs[0]);
  bool is_same_base = &first_base == &second_base;
  if (!is_same_base && (is_newer(first_base, second_base) || is_newer(second_base, first_base))) return Overlap::kNone;
  auto index_type = [](const Node& access) {
    return access.index() == nullptr ? Type::kVoid : access.index()->type.lane;
  };
  if (first.access() != second.access() || index_type(first) != index_type(second) || first.is_vector() ||
      second.is_vector())
    return Overlap::kPossible;
  auto [first_index, first_offset] = split_index(first);
  auto [second_index, second_offset] = split_index(second);
  if (first_index != second_index) return Overlap::kPossible;
  if (first_offset != second_offset) return index_type(first) == Type::kInt ? Overlap::kNone : Overlap::kPossible;
  return is_same_base ? Overlap::kSame : Overlap::kPossible;
}

class LoadElimination {
 public:
  explicit LoadElimination(Graph& graph) : graph_(graph), blocks_(graph.block_count()) {}

  bool run() {
    summarize();
    bool changed = false;
    for (Block* block : graph_.blocks) {
      const std::vector<Node*>& accesses = blocks_[block->id].accesses;
      for (size_t i = 0; i < accesses.size(); ++i) changed |= visit(*accesses[i], i);
    }
    if (changed) graph_.apply_replacements();
    for (Block* block : graph_.blocks) changed |= remove_overwritten_stores(*block);
    return changed;
  }

 private:
  struct Summary {
    // Its allocations, and the nodes that touch memory.
    std::vector<Node*> accesses;
    AliasSet writes;
    // On the paths from the end of its dominator to its start.
    AliasSet writes_above;
  };

  void summarize() {
    for (Block* block : graph_.blocks) {
      Summary& summary = blocks_[block->id];
      for (Node* node : block->nodes) {
        if (node->has(kReads | kWrites | kBarrier) || is_allocation(*node)) summary.accesses.push_back(node);
        summary.writes.add_writes_of(*node);
      }
      for (const Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
        blocks_[loop->header->id].writes_above.add(summary.writes);
      }
    }
    for (Block* block : graph_.blocks) {
      if (block->is_loop_header()) continue;
      for (const Block* upper : block->predecessors) {
        for (; upper != block->dominator; upper = upper->dominator) {
          blocks_[block->id].writes_above.add(blocks_[upper->id].writes);
          blocks_[block->id].writes_above.add(blocks_[upper->id].writes_above);
        }
      }
    }
  }

  bool visit(Node& node, size_t position) {
    if (!is_access(node) || node.access().alias == kAnyMemory || node.access().alias == kImmutable || node.is_vector())
      return false;
    wanted_ = &node;
    steps_ = tunables::kLoadSearchSteps;
    merges_.clear();
    Node* value = search(node.block, position);
    if (value == nullptr) return false;
    if (node.is(Op::kStore)) {
      if (value != current(&node.stored())) return false;
    } else {
      for (Node* phi : merges_) append(*phi->block, *phi);
    }
    node.replacement = value;
    return true;
  }

  // What the wanted place holds after the first `count` accesses of the block, or null.
  Node* search(Block* block, size_t count) {
    while (--steps_ > 0) {
      const Summary& summary = blocks_[block->id];
      for (; count > 0; --count, --steps_) {
        if (std::optional<Node*> value = value_after(*summary.accesses[count - 1])) return *value;
        if (steps_ <= 0) return nullptr;
      }
      if (defines_address(*block)) return nullptr;
      if (summary.writes_above.may_hold(wanted_->access().alias)) return merge(*block);
      block = block->dominator;
      count = blocks_[block->id].accesses.size();
    }
    return nullptr;
  }

  // Above such a block the same nodes name another place, or none.
  bool defines_address(const Block& block) const {
    const Node* index = split_index(*wanted_).first;
    const Node* base = current(wanted_->inputs[0]);
    if (block.dominator == nullptr || base->block == &block) return true;
    return index != nullptr && index->block == &block;
  }

  // Nothing if the node leaves the place alone, and null if it may put an unknown value there.
  std::optional<Node*> value_after(Node& earlier) {
    const Access& access = wanted_->access();
    if (&earlier == current(wanted_->inputs[0]) && is_allocation(earlier)) {
      return &graph_.constant(widened(access.type), 0);
    }
    if (AliasSet::writes_anything(earlier)) return nullptr;
    if (!is_access(earlier)) {
      return earlier.has(kWrites) && earlier.alias() == access.alias ? std::optional<Node*>(nullptr) : std::nullopt;
    }
    Overlap found = overlap(earlier, *wanted_);
    if (found == Overlap::kSame) {
      Node* value = earlier.is(Op::kLoad) ? current(&earlier) : &value_of_store(earlier);
      return keeps_class(*value) ? value : nullptr;
    }
    return found == Overlap::kPossible && earlier.is(Op::kStore) ? std::optional<Node*>(nullptr) : std::nullopt;
  }

  // An element's class may be known from a cast of its array. Hoisting could not tell that of the value itself.
  bool keeps_class(const Node& value) const {
    const Class* known = wanted_->stamp.klass;
    return wanted_->index() == nullptr || known == nullptr || known->super == nullptr ||
           (value.stamp.klass != nullptr && value.stamp.klass->is_subtype_of(*known));
  }

  Node& value_of_store(Node& store) {
    Node& value = *current(&store.stored());
    if (widened(store.access().type) == store.access().type || wanted_->is(Op::kStore)) return value;
    Node& narrow = graph_.new_node(Op::kNarrow, Type::kInt, {&value}, StoredType{store.access().type});
    insert_before(store, narrow);
    return narrow;
  }

  Node* merge(Block& block) {
    if (wanted_->is(Op::kStore)) return nullptr;
    auto known = std::ranges::find(merges_, &block, &Node::block);
    if (known != merges_.end()) return *known;
    Node& phi = graph_.new_node(Op::kPhi, wanted_->type, {});
    phi.inputs = graph_.allocate<Node*>(block.predecessors.size());
    phi.block = &block;
    phi.stamp = wanted_->stamp;
    merges_.push_back(&phi);
    for (size_t i = 0; i < phi.inputs.size(); ++i) {
      Block* predecessor = block.predecessors[i];
      phi.inputs[i] = search(predecessor, blocks_[predecessor->id].accesses.size());
      if (phi.inputs[i] == nullptr) return nullptr;
    }
    return &phi;
  }

  static bool remove_overwritten_stores(Block& block) {
    // The stores since the last node that could let memory be seen.
    std::vector<Node**> unseen;
    for (Node*& node : block.nodes) {
      if (node->is(Op::kStore) && unseen.size() < tunables::kLoadSearchSteps) {
        std::erase_if(unseen, [&](Node** store) {
          if (overlap(**store, *node) == Overlap::kSame) *store = nullptr;
          return *store == nullptr;
        });
        // It may publish an object, and whoever reads through that one's final fields must see the earlier stores.
        if (node->access().type == Type::kRef && !node->stored().is_constant(0)) unseen.clear();
        unseen.push_back(&node);
      } else if (node->is(Op::kLoad) && node->access().alias != kImmutable) {
        std::erase_if(unseen, [&](Node** store) { return overlap(**store, *node) != Overlap::kNone; });
      } else if (node->is(Op::kLoad) || node->has(kReads | kBarrier | kExits | kSafepoint)) {
        unseen.clear();
      }
    }
    return std::erase(block.nodes, nullptr) != 0;
  }

  Graph& graph_;
  std::vector<Summary> blocks_;
  // The access whose place is being searched for, what is left of its budget, and the phis that it would need.
  Node* wanted_ = nullptr;
  int steps_ = 0;
  std::vector<Node*> merges_;
};

}  // namespace

bool eliminate_loads(Graph& graph) { return LoadElimination(graph).run(); }

}  // namespace demi::jit
