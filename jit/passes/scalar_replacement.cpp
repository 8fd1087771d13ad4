// Takes apart the objects that escape analysis finds. Their fields become values, their locks and the tests of them go,
// and frame states name them as Virtual nodes. Where one escapes it is allocated with the values that it has by then.
// After: the graph is simplified, and only loops have checkpoints.
#include <algorithm>

#include "jit/passes/editing.h"
#include "jit/passes/escape_analysis.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"
#include "runtime/objects/object.h"

namespace demi::jit {
namespace {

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
  ScalarReplacement(Graph& graph, const std::vector<LocalObject>& objects) : graph_(graph), by_id_(graph.node_count()) {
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
    graph_.apply_replacements();
    return held_reference_;
  }

 private:
  void declare(const LocalObject& object) {
    VirtualObject shape{object.klass, object.array_length, graph_.keep<Access>(object.fields)};
    Scalars& scalars = objects_.emplace_back(Scalars{object, &graph_.make(shape)});
    Node& origin = *object.origin;
    by_id_[origin.id] = &scalars;
    std::erase(origin.block->phis, &origin);
    for (const Access& field : object.fields) {
      Type type = widened(field.type);
      Node& value = origin.is(Op::kPhi) ? new_phi(graph_, *origin.block, type) : graph_.constant(type, 0);
      scalars.initial_values.push_back(&value);
      scalars.variables.emplace_back(graph_, type).define(*origin.block, value);
    }
    for (Node* store : object.stores) scalars.variables[scalars.index_of(*store)].define(*store->block, *store);
    for (const Node* escape : object.escapes) escapes_.emplace(escape, &scalars);
  }

  void merge(const Scalars& merged) {
    const Node& phi = *merged.object.origin;
    for (size_t i = 0; i < phi.inputs.size(); ++i) {
      std::vector<Variable>& variables = scalars_of(phi.input(i))->variables;
      for (size_t field = 0; field < variables.size(); ++field) {
        merged.initial_values[field]->inputs[i] = &variables[field].at_end(*phi.block->predecessors[i]);
      }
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
      for (auto [escape, end] = escapes_.equal_range(node); escape != end; ++escape) allocate(*escape->second, *node);
      if (scalars_of(*node) != nullptr) continue;
      if (node->has(kTests)) {
        fold_test(*node);
      } else if (Scalars* subject = node->inputs.empty() ? nullptr : apart(node->input(0))) {
        if (!absorb(*subject, *node)) continue;
      }
      map_uses(graph_, *node, [&](Node* value) { return stand_in(value); });
      append(block, *node);
    }
  }

  void allocate(Scalars& scalars, const Node& escape) {
    const LocalObject& object = scalars.object;
    bool is_array = object.klass->is_array();
    apart(*object.origin);
    Node& allocation = is_array ? add(Op::kNewArray, Type::kRef,
                                      {&graph_.constant(*object.klass), &graph_.constant(object.array_length)}, escape)
                                : add(Op::kNew, Type::kRef, {}, escape);
    if (is_array) allocation.payload = StoredType{object.klass->element_type};
    allocation.stamp = Stamp::exactly(*object.klass);
    allocation.state = map_state(graph_, escape.state, [&](Node* value) { return stand_in(value); });
    for (size_t field = 0; field < object.fields.size(); ++field) {
      Access place = object.fields[field];
      Node* value = &value_of(scalars, field);
      Node* index = &graph_.constant((place.offset - int{kArrayDataOffset}) >> size_shift(place.type));
      if (is_array) place.offset = kArrayDataOffset;
      Node& store = is_array ? add(Op::kStore, Type::kVoid, {&allocation, index, value}, escape)
                             : add(Op::kStore, Type::kVoid, {&allocation, value}, escape);
      store.access() = place;
    }
    scalars.allocations.push_back(&allocation);
  }

  Node& add(Op op, Type type, std::initializer_list<Node*> inputs, const Node& source) {
    Node& node = graph_.new_node(op, type, inputs);
    node.method = source.method;
    node.bci = source.bci;
    append(*block_, node);
    return node;
  }

  // An object that is apart is no other value. The simplifier finishes the job.
  void fold_test(Node& test) {
    Scalars* left = apart(test.input(0));
    if (left == nullptr && apart(test.input(1)) == nullptr) return;
    bool is_equal = test.inputs[0] == test.inputs[1];
    if (test.test().is_instance_test()) {
      is_equal = left->object.klass->is_subtype_of(test.input(1).as_class());
      test.test() = {test.test().condition == Condition::kInstance ? Condition::kEqual : Condition::kNotEqual};
    }
    test.inputs[0] = &graph_.constant(is_equal ? 0 : 1);
    test.inputs[1] = &graph_.constant(0);
  }

  // Does to the fields what the node does to the object. Says whether something is left of the node.
  bool absorb(Scalars& scalars, Node& node) {
    switch (node.op) {
      case Op::kLoadClass: node.replacement = &graph_.constant(*scalars.object.klass); return false;
      case Op::kArrayLength: node.replacement = &graph_.constant(scalars.object.array_length); return false;
      case Op::kLoad: {
        size_t field = scalars.index_of(node);
        node.replacement = field < scalars.values.size() ? &value_of(scalars, field) : &graph_.constant(node.type, 0);
        return false;
      }
      case Op::kStore: return absorb_store(scalars, node);
      default:
        scalars.locks += node.is(Op::kMonitorEnter) ? 1 : -1;
        scalars.snapshot = nullptr;
        return false;
    }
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
  return std::ranges::any_of(block->nodes, [](const Node* node) { return is_allocation(*node); });
}

}  // namespace

bool replace_objects(Graph& graph) {
  bool changed = false;
  for (int round = 0; round < tunables::kEscapeRounds && std::ranges::any_of(graph.blocks, allocates); ++round) {
    remove_dead_code(graph);
    std::vector<LocalObject> objects = find_local_objects(graph);
    if (objects.empty()) break;
    changed = true;
    bool may_go_on = ScalarReplacement(graph, objects).run();
    simplify(graph);
    if (!may_go_on) break;
  }
  for (Block* block : graph.blocks) remove_spare_checkpoints(*block);
  return changed;
}

}  // namespace demi::jit
