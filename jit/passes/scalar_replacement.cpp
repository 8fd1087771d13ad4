// Takes apart the objects that escape analysis finds. Their fields become values, their locks, fences and tests go,
// and frame states name them as Virtual nodes. Where one escapes it is allocated with the values that it has by then.
// Each use of a mixed object becomes a choice between that, and the same use of the existing reference.
// After: the graph is simplified, and only loops have checkpoints.
#include <algorithm>

#include "jit/ir/mixed_objects.h"
#include "jit/passes/boxes.h"
#include "jit/passes/editing.h"
#include "jit/passes/escape_analysis.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"
#include "runtime/objects/object.h"

namespace demi::jit {
namespace {

// Among the fields of a mixed object.
constexpr size_t kExists = 0;
constexpr size_t kExisting = 1;

struct Scalars {
  const LocalObject& object;
  const VirtualObject* shape;
  // One for each field. A store stands for its value until the sweep gives it a replacement.
  std::vector<Variable> variables{};
  std::vector<Node*> initial_values{};
  // Its allocations at the escapes that the sweep has passed.
  std::vector<Node*> allocations{};

  // What it is like where the sweep stands, if that is in `block`. A field is null if it has its value from the start.
  const Block* block = nullptr;
  std::vector<Node*> values{};
  int locks = 0;
  Node* snapshot = nullptr;

  size_t index_of(const Node& access) const {
    return std::ranges::find(object.fields, field_of(access, object)->offset, &Access::offset) - object.fields.begin();
  }
};

class ScalarReplacement {
 public:
  ScalarReplacement(Graph& graph, const std::vector<LocalObject>& objects)
      : graph_(graph), writer_(graph), by_id_(graph.node_count()) {
    for (const LocalObject& object : objects) declare(object);
  }

  // Says whether one of the objects held a reference, whose object may now be local too.
  bool run() {
    for (Block* block : graph_.blocks) sweep(*block);
    for (Scalars& scalars : objects_) {
      if (scalars.object.origin->is(Op::kPhi)) merge(scalars);
    }
    for (Block* block : graph_.blocks) {
      for (Node* phi : block->phis) {
        for (size_t i = 0; i < phi->inputs.size(); ++i) {
          if (Scalars* scalars = scalars_of(phi->input(i)))
            phi->inputs[i] = allocation_in(*scalars, *block->predecessors[i]);
        }
      }
    }
    writer_.finish();
    graph_.apply_replacements();
    return held_reference_;
  }

 private:
  void declare(const LocalObject& object) {
    VirtualObject shape{object.klass, object.array_length, graph_.keep<Access>(object.fields),
                        object.boxing != nullptr};
    Scalars& scalars = objects_.emplace_back(Scalars{object, &graph_.make(shape)});
    Node& origin = *object.origin;
    by_id_[origin.id] = &scalars;
    std::erase(origin.block->phis, &origin);
    for (const Access& field : object.fields) {
      Type type = widened(field.type);
      Node* value = origin.is(Op::kPhi) ? &new_phi(graph_, *origin.block, type) : &graph_.constant(type, 0);
      if (origin.is(Op::kBox) && is_real_field(field.offset)) value = origin.inputs[0];
      scalars.initial_values.push_back(value);
      scalars.variables.emplace_back(graph_, type).define(*origin.block, *value);
    }
    for (Node* store : object.stores) scalars.variables[scalars.index_of(*store)].define(*store->block, *store);
    for (const Node* escape : object.escapes) escapes_.emplace(escape, &scalars);
  }

  void merge(const Scalars& merged) {
    const Node& phi = *merged.object.origin;
    for (size_t i = 0; i < phi.inputs.size(); ++i) {
      Scalars* input = scalars_of(phi.input(i));
      bool exists = input == nullptr || !input->object.is_like(merged.object);
      for (size_t field = 0; field < merged.variables.size(); ++field) {
        Node& values = *merged.initial_values[field];
        values.inputs[i] =
            exists ? &graph_.constant(values.type, 0) : &input->variables[field].at_end(*phi.block->predecessors[i]);
      }
      if (!exists) continue;
      merged.initial_values[kExists]->inputs[i] = &graph_.constant(1);
      merged.initial_values[kExisting]->inputs[i] = phi.inputs[i];
    }
  }

  Scalars* scalars_of(const Node& node) const { return node.id < by_id_.size() ? by_id_[node.id] : nullptr; }

  static Node* allocation_in(const Scalars& scalars, const Block& block) {
    auto found =
        std::ranges::find_if(scalars.allocations, [&](const Node* node) { return node->block->dominates(block); });
    return found == scalars.allocations.end() ? nullptr : *found;
  }

  // Null unless the value is an object that is still apart where the sweep stands.
  Scalars* apart(const Node& value) {
    Scalars* scalars = scalars_of(value);
    if (scalars == nullptr || allocation_in(*scalars, *block_) != nullptr) return nullptr;
    if (std::exchange(scalars->block, block_) == block_) return scalars;
    scalars->values = scalars->initial_values;
    if (block_ != value.block) std::ranges::fill(scalars->values, nullptr);
    auto locks = scalars->object.locks.find(block_->id);
    scalars->locks = locks == scalars->object.locks.end() ? 0 : locks->second;
    scalars->snapshot = nullptr;
    return scalars;
  }

  Node& value_of(Scalars& scalars, size_t field) const {
    Node*& value = scalars.values[field];
    return *(value = value != nullptr ? value : &scalars.variables[field].at_start(*block_));
  }

  // What a use that stays should name.
  Node* stand_in(Node* value) {
    if (scalars_of(*value) == nullptr) return value;
    Scalars* scalars = apart(*value);
    if (scalars == nullptr) return allocation_in(*scalars_of(*value), *block_);
    if (scalars->snapshot != nullptr) return scalars->snapshot;
    for (size_t field = 0; field < scalars->values.size(); ++field) value_of(*scalars, field);
    scalars->snapshot =
        &graph_.new_node(Op::kVirtual, Type::kRef, scalars->values, Dissolved{scalars->shape, scalars->locks});
    return scalars->snapshot;
  }

  void sweep(Block& block) {
    block_ = &block;
    for (Node* node : std::exchange(block.nodes, {})) {
      writer_.move_to(block, block.nodes.size(), *node);
      for (auto [escape, end] = escapes_.equal_range(node); escape != end; ++escape) allocate(*escape->second, *node);
      if (scalars_of(*node) != nullptr) continue;
      if (node->has(kTests)) {
        if (!fold_test(*node)) continue;
      } else if (Scalars* subject = node->inputs.empty() ? nullptr : apart(node->input(0))) {
        if (!absorb(*subject, *node)) continue;
      }
      keep(*node);
    }
  }

  Node& keep(Node& node) {
    map_uses(graph_, node, [&](Node* value) { return stand_in(value); });
    return writer_.add(node);
  }

  // What `if_apart()` gives or, where a mixed object is an existing reference, what `if_existing(that)` gives.
  template <typename IfExisting, typename IfApart>
  Node* by_case(Scalars& scalars, IfExisting if_existing, IfApart if_apart) {
    if (!scalars.object.is_mixed) return if_apart();
    double share =
        std::clamp(scalars.object.existing_share, tunables::least_probability, 1 - tunables::least_probability);
    return writer_.choose(
        {{Condition::kNotEqual}, &value_of(scalars, kExists), &graph_.constant(0)}, share,
        [&] { return if_existing(value_of(scalars, kExisting)); }, if_apart);
  }

  // Adds the same use of another reference, and gives its value if it has one.
  Node* repeat(const Node& use, const Scalars& scalars, Node& existing) {
    Node& copy = graph_.copy(use);
    std::ranges::replace(copy.inputs, scalars.object.origin, &existing);
    if (copy.is(Op::kLoadClass)) {
      copy.op = Op::kLoad;
      copy.payload = Access{Type::kInt, offsetof(Object, klass), kImmutable};
    }
    if (copy.is(Op::kLoad)) copy.access().is_pinned = true;
    keep(copy);
    return copy.type == Type::kVoid ? nullptr : &copy;
  }

  void allocate(Scalars& scalars, const Node& escape) {
    apart(*scalars.object.origin);
    FrameState* state = map_state(graph_, escape.state, [&](Node* value) { return stand_in(value); });
    auto make = [&] {
      Node& made = scalars.object.boxing != nullptr ? add_box(scalars) : add_filled(scalars);
      made.stamp = Stamp::exactly(*scalars.object.klass);
      made.state = state;
      return &made;
    };
    Node* allocation = by_case(
        scalars, [](Node& existing) { return &existing; }, make);
    if (scalars.object.is_mixed) allocation->stamp = scalars.object.origin->stamp;
    scalars.allocations.push_back(allocation);
  }

  Node& boxed_value(Scalars& scalars) const { return value_of(scalars, scalars.values.size() - 1); }

  Node& add_box(Scalars& scalars) {
    return writer_.add(Op::kBox, Type::kRef, {&boxed_value(scalars)}, scalars.object.boxing);
  }

  Node& add_filled(Scalars& scalars) {
    const LocalObject& object = scalars.object;
    bool is_array = object.klass->is_array();
    Node& allocation = is_array ? writer_.add(Op::kNewArray, Type::kRef,
                                              {&graph_.constant(*object.klass), &graph_.constant(object.array_length)},
                                              StoredType{object.klass->element_type})
                                : writer_.add(Op::kNew, Type::kRef, {});
    for (size_t field = 0; field < object.fields.size(); ++field) {
      Access place = object.fields[field];
      if (!is_real_field(place.offset)) continue;
      Node* value = &value_of(scalars, field);
      Node* index = &graph_.constant((place.offset - int{kArrayDataOffset}) >> size_shift(place.type));
      if (is_array) place.offset = kArrayDataOffset;
      is_array ? writer_.add(Op::kStore, Type::kVoid, {&allocation, index, value}, place)
               : writer_.add(Op::kStore, Type::kVoid, {&allocation, value}, place);
    }
    return allocation;
  }

  // 1 or 0. An object that is apart is no other value, unless it is a box that the cache has.
  Node& answer(Scalars& scalars, const Test& test, Node& other) {
    const LocalObject& object = scalars.object;
    if (test.is_instance_test()) {
      bool is_instance = object.klass->is_subtype_of(other.as_class());
      return graph_.constant(is_instance == (test.condition == Condition::kInstance) ? 1 : 0);
    }
    Node& usual = graph_.constant((&other == object.origin) == (test.condition == Condition::kEqual) ? 1 : 0);
    bool is_no_box = other.is_constant(0) || (other.stamp.is_exact && other.stamp.klass != object.klass);
    if (object.boxing == nullptr || is_no_box) return usual;
    auto compare = [&](Node& cached) { return &writer_.truth({test, &cached, stand_in(&other)}); };
    return choose_by_cache(writer_, *object.boxing, boxed_value(scalars), compare, [&] { return &usual; });
  }

  // The simplifier finishes the job. Says whether something is left of the node.
  bool fold_test(Node& node) {
    size_t side = apart(node.input(0)) != nullptr ? 0 : 1;
    Scalars* scalars = apart(node.input(side));
    if (scalars == nullptr) return true;
    Test test = node.test();
    test.skips_null = false;
    Node& other = node.input(1 - side);
    auto test_answer = [&](Node& value) {
      node.test() = {Condition::kNotEqual};
      node.inputs[0] = &value;
      node.inputs[1] = &graph_.constant(0);
    };
    if (node.is(Op::kGuard)) {
      node.test() = test;
      by_case(
          *scalars, [&](Node& existing) { return repeat(node, *scalars, existing); },
          [&]() -> Node* {
            test_answer(answer(*scalars, test, other));
            keep(node);
            return nullptr;
          });
      return false;
    }
    test_answer(*by_case(
        *scalars,
        [&](Node& existing) {
          return &writer_.truth({test, &existing, stand_in(&other)});
        },
        [&] { return &answer(*scalars, test, other); }));
    return true;
  }

  // What the node gives for an object that is apart.
  Node& read(Scalars& scalars, const Node& node) const {
    if (node.is(Op::kLoadClass)) return graph_.constant(*scalars.object.klass);
    if (node.is(Op::kArrayLength)) return graph_.constant(scalars.object.array_length);
    size_t field = scalars.index_of(node);
    return field < scalars.values.size() ? value_of(scalars, field) : graph_.constant(node.type, 0);
  }

  // Does to the fields what the node does to the object. Says whether something is left of the node.
  bool absorb(Scalars& scalars, Node& node) {
    if (node.is(Op::kFence)) return false;
    if (node.is(Op::kMonitorEnter) || node.is(Op::kMonitorExit)) {
      scalars.locks += node.is(Op::kMonitorEnter) ? 1 : -1;
      scalars.snapshot = nullptr;
      return false;
    }
    Node* value = by_case(
        scalars, [&](Node& existing) { return repeat(node, scalars, existing); },
        [&] { return node.is(Op::kStore) ? nullptr : &read(scalars, node); });
    if (value == nullptr) return absorb_store(scalars, node);
    if (scalars.object.is_mixed && node.type == Type::kRef) value->stamp = node.stamp;
    node.replacement = value;
    return false;
  }

  bool absorb_store(Scalars& scalars, Node& store) {
    scalars.values[scalars.index_of(store)] = &store;
    scalars.snapshot = nullptr;
    held_reference_ |= store.access().type == Type::kRef;
    if (widened(store.access().type) == store.access().type) {
      store.replacement = stand_in(&store.stored());
      return false;
    }
    store.op = Op::kNarrow;
    store.type = Type::kInt;
    store.inputs = store.inputs.last(1);
    store.payload = StoredType{store.access().type};
    store.guards = {};
    return true;
  }

  Graph& graph_;
  BlockWriter writer_;
  std::deque<Scalars> objects_;
  std::vector<Scalars*> by_id_;
  std::unordered_multimap<const Node*, Scalars*> escapes_;
  Block* block_ = nullptr;
  bool held_reference_ = false;
};

void remove_spare_checkpoints(Block& block) {
  bool is_preheader = block.successors.size() == 1 && block.successors[0]->is_loop_header() && block.nodes.size() > 1;
  const Node* kept = is_preheader ? block.nodes.end()[-2] : nullptr;
  std::erase_if(block.nodes, [&](const Node* node) { return node->is(Op::kCheckpoint) && node != kept; });
}

bool allocates(const Block* block) {
  return std::ranges::any_of(block->nodes, [](const Node* node) { return makes_object(*node); });
}

}  // namespace

bool replace_objects(Graph& graph) {
  bool changed = false;
  bool has_mixed = false;
  for (int round = 0; round < tunables::object_rounds && std::ranges::any_of(graph.blocks, allocates); ++round) {
    remove_dead_code(graph);
    auto [objects, has_mixed_phis] = find_local_objects(graph);
    if (objects.empty()) {
      if (!has_mixed_phis || !std::exchange(has_mixed, false)) break;
      // A checkpoint may be all that needs a mixed object's field, and so gives the object in it a second name.
      for (Block* block : graph.blocks) remove_spare_checkpoints(*block);
      continue;
    }
    changed = true;
    bool may_go_on = ScalarReplacement(graph, objects).run() || has_mixed_phis;
    simplify(graph);
    // The tests of which case it is hide what the fields hold from the next round.
    if (std::ranges::any_of(objects, &LocalObject::is_mixed)) {
      has_mixed = true;
      thread_jumps(graph);
    }
    if (!may_go_on) break;
  }
  for (Block* block : graph.blocks) remove_spare_checkpoints(*block);
  return changed;
}

}  // namespace demi::jit
