// Removes loads whose values are known, stores of what is there already, and stores that are overwritten unseen.
// Each load looks back, for a bounded number of steps, for an access to the same place or for the allocation of its
// object. Where paths bring different values, round a loop too, it gets a phi.
// carry_values() does the same for a place that the last iteration of a loop has left a value in, as in
// `a[i] = a[i - 1] + x` or `count += x`. It loads the first iteration's value in front of the loop.
// After: blocks and edges are unchanged.
#include <algorithm>
#include <optional>

#include "jit/ir/guards.h"
#include "jit/passes/alias_set.h"
#include "jit/passes/editing.h"
#include "jit/passes/loops.h"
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

// Where an access goes.
struct Place {
  Place() = default;
  explicit Place(const Node& node)
      : base(current(node.inputs[0])),
        access(node.access()),
        index_type(node.index() == nullptr ? Type::kVoid : node.index()->type.lane),
        index(node.index()),
        is_vector(node.is_vector()) {}

  Node* base = nullptr;
  Access access;
  Type index_type = Type::kVoid;
  LinearSum index;
  bool is_vector = false;
};

Overlap overlap(const Node& node, const Place& second) {
  Alias alias = node.access().alias;
  if (alias == kAnyMemory || second.access.alias == kAnyMemory) return Overlap::kPossible;
  if (alias != second.access.alias) return Overlap::kNone;
  Place first(node);
  bool is_same_base = first.base == second.base;
  if (!is_same_base && (is_newer(*first.base, *second.base) || is_newer(*second.base, *first.base)))
    return Overlap::kNone;
  if (first.access != second.access || first.index_type != second.index_type || first.is_vector || second.is_vector)
    return Overlap::kPossible;
  std::optional<int32_t> distance = first.index.distance_to(second.index);
  if (!distance) return Overlap::kPossible;
  if (*distance != 0) return Overlap::kNone;
  return is_same_base ? Overlap::kSame : Overlap::kPossible;
}

bool may_carry(const Loop& loop) { return loop.is_innermost && trip_count(loop) >= tunables::predicated_runs; }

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

  bool carry() {
    bool changed = false;
    summarize();
    for (const Loop& loop : graph_.loops) {
      if (!may_carry(loop)) continue;
      name_guards(graph_, loop.blocks);
      // A load that is carried may be what another one needs, as with a[i - 1] and a[i - 2].
      while (carry(loop)) changed = true;
    }
    if (changed) graph_.apply_replacements();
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

  void want(Node& access) {
    wanted_ = &access;
    place_ = Place(access);
    steps_ = tunables::load_search_steps;
    merges_.clear();
  }

  bool carry(const Loop& loop) {
    bool changed = false;
    for (const Block* block : loop.blocks) {
      const std::vector<Node*>& accesses = blocks_[block->id].accesses;
      if (block->frequency < tunables::hoisted_share * loop.latch().frequency) continue;
      for (size_t i = 0; i < accesses.size(); ++i)
        changed |= can_carry(loop, *accesses[i]) && carry(loop, *accesses[i], i);
    }
    return changed;
  }

  // Whether the loop writes such memory, and the load's base is as safe in front of the loop as in it.
  bool can_carry(const Loop& loop, const Node& load) const {
    if (!load.is(Op::kLoad) || load.replacement != nullptr || load.is_vector() || load.has(kUnique)) return false;
    const Node& base = *current(load.inputs[0]);
    auto stays = [&](const Node* test) { return loop.defines(*test) && is_test_of(*test, base); };
    bool is_field = load.index() == nullptr && kRecordRegion.contains(load.alias());
    return (is_field || (is_element_access(load) && load.type != Type::kRef)) &&
           blocks_[loop.header->id].writes_above.may_hold(load.alias()) && base.type == Type::kRef &&
           !base.is_constant(0) && !loop.defines(base) && std::ranges::none_of(load.guards, stays);
  }

  bool carry(const Loop& loop, Node& load, size_t position) {
    want(load);
    LinearSum index = place_.index;
    std::optional<int32_t> stride = stride_of(loop, index);
    if (!stride) return false;
    Node& phi = graph_.new_node(Op::kPhi, load.type, {nullptr, nullptr});
    phi.block = loop.header;
    phi.stamp = load.stamp;
    carried_ = {loop.header, &phi};
    Node* value = search(load.block, position);
    if (value == nullptr) return false;
    std::vector<Node*> phis = merges_;

    want(load);
    place_.index.add_constant(*stride);
    if (*stride != 0) carried_.value = nullptr;
    phi.inputs[1] = search(&loop.latch(), blocks_[loop.latch().id].accesses.size());
    if (phi.inputs[1] == nullptr) return false;
    phi.inputs[0] = &load_in_front(loop, load, index);
    phis.insert(phis.end(), merges_.begin(), merges_.end());
    phis.push_back(&phi);
    for (Node* each : phis) append(*each->block, *each);
    load.replacement = value;
    return true;
  }

  // The loop may never come to the element, so one that is out of bounds gives way to the end of the array's header.
  Node& load_in_front(const Loop& loop, const Node& load, const LinearSum& index) {
    Simplifier simplifier(graph_);
    Preheader preheader(simplifier, loop);
    Node& first = graph_.copy(load);
    first.inputs[0] = current(first.inputs[0]);
    if (load.index() != nullptr) {
      Node& at = first_value(simplifier, loop, index);
      Comparison is_inside{{Condition::kBelow}, &at, &simplifier.add(Op::kArrayLength, Type::kInt, {first.inputs[0]})};
      first.inputs[1] = &simplifier.select(is_inside, simplifier.add(Op::kAdd, Type::kInt, {&at, &graph_.constant(1)}),
                                           graph_.constant(0));
      first.access().offset -= 1 << size_shift(load.access().type);
    }
    return simplifier.add(first);
  }

  bool visit(Node& node, size_t position) {
    if (!is_access(node) || node.access().alias == kAnyMemory || node.access().alias == kImmutable || node.is_vector())
      return false;
    want(node);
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
      if (block == carried_.header) return carried_.value;
      if (defines_address(*block)) return nullptr;
      if (summary.writes_above.may_hold(wanted_->access().alias)) return merge(*block);
      block = block->dominator;
      count = blocks_[block->id].accesses.size();
    }
    return nullptr;
  }

  // Above such a block the same nodes name another place, or none.
  bool defines_address(const Block& block) const {
    auto is_here = [&](const LinearSum::Term& term) { return term.node->block == &block; };
    return block.dominator == nullptr || place_.base->block == &block ||
           std::ranges::any_of(place_.index.terms(), is_here);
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
    Overlap found = overlap(earlier, place_);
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
      if (node->is(Op::kStore) && std::ssize(unseen) < tunables::load_search_steps) {
        std::erase_if(unseen, [place = Place(*node)](Node** store) {
          if (overlap(**store, place) == Overlap::kSame) *store = nullptr;
          return *store == nullptr;
        });
        // It may publish an object, and whoever reads through that one's final fields must see the earlier stores.
        if (node->access().type == Type::kRef && !node->stored().is_constant(0)) unseen.clear();
        unseen.push_back(&node);
      } else if (node->is(Op::kLoad) && node->access().alias != kImmutable) {
        std::erase_if(unseen,
                      [place = Place(*node)](Node** store) { return overlap(**store, place) != Overlap::kNone; });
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
  Place place_;
  int steps_ = 0;
  std::vector<Node*> merges_;
  // Where the search ends when a value is being carried, and what it finds there.
  struct {
    const Block* header = nullptr;
    Node* value = nullptr;
  } carried_;
};

}  // namespace

bool eliminate_loads(Graph& graph) { return LoadElimination(graph).run(); }

bool carry_values(Graph& graph) {
  return std::ranges::any_of(graph.loops, may_carry) && LoadElimination(graph).carry();
}

}  // namespace demi::jit
