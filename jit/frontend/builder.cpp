#include "jit/frontend/builder.h"

#include <algorithm>
#include <cstring>

#include "runtime/records/names.h"
#include "runtime/threads/handles.h"
#include "vm/bytecode/instruction.h"
#include "vm/loader/loader.h"
#include "vm/objects/boxing.h"

namespace demi::jit {
namespace {

Class* class_described(Premises& premises, const Class& context, std::string_view descriptor) {
  if (descriptor[0] == '[') {
    Class* component = class_described(premises, context, descriptor.substr(1));
    return component == nullptr ? nullptr : component->array_class.load();
  }
  if (descriptor[0] != 'L') return &primitive_class(type_of_letter(descriptor[0]));
  // No other loader may define a class in java.*.
  if (descriptor.starts_with("Ljava/")) return Loader::boot().find_loaded(class_name_of(descriptor));
  Class* found = context.loader->find_loaded(class_name_of(descriptor));
  if (declared_stamp(found).klass != nullptr) premises.note_loaded(context, *found);
  return found;
}

}  // namespace

std::vector<Type> argument_types(const Method& method) {
  std::vector<Type> types(method.is_static() ? 0 : 1, Type::kRef);
  for_each_parameter(method.descriptor,
                     [&](Type type, std::string_view /*descriptor*/) { types.push_back(stack_type(type)); });
  return types;
}

Stamp Builder::stamp_of_descriptor(const Class& context, std::string_view descriptor) {
  if (type_of_letter(descriptor[0]) != Type::kRef) return {};
  return declared_stamp(class_described(premises, context, descriptor));
}

Class* Builder::resolved_class(const Method& user, int index) {
  Class* klass = demi::resolved_class(user.pool(), index);
  if (klass != nullptr) premises.note_class(user, index, *klass);
  return klass;
}

bool Builder::is_initialized(const Class& klass) {
  if (!klass.is_initialized()) return false;
  premises.of(klass, ClassState::kInitialized);
  return true;
}

Node& Builder::record_of(const Method& method) {
  premises.of(method);
  return graph().address(Type::kInt, &method);
}

Node& Builder::mirror_of(const Class& klass) {
  rely_on(klass);
  premises.of_mirror(klass);
  Node& mirror = graph().constant(Type::kRef, static_cast<int64_t>(klass.mirror.address()));
  mirror.stamp = Stamp::exactly(*klass.mirror->klass);
  return mirror;
}

Node& Builder::constant(Object* object) {
  if (object == nullptr) return graph().null();
  if (kMirrorRegion.contains(address_of(object))) return mirror_of(class_of_mirror(object));
  auto known = std::ranges::find_if(objects_, [&](const Node* node) { return *node->object() == object; });
  if (known != objects_.end()) return **known;
  rely_on(*object->klass);
  Node& node = graph().new_node(Op::kConstant, Type::kRef);
  node.payload = Literal{0, new_handle(compilation.thread, object).slot()};
  node.stamp = Stamp::exactly(*object->klass);
  return *objects_.emplace_back(&node);
}

Node& Builder::constant_in(const Node& object, uint32_t offset, Type type) {
  Value held = load_value(object_of(object), offset, type);
  Node& value = type == Type::kRef ? constant(held.as_ref.get()) : constant(stack_type(type), held);
  premises.note_value_in(object, offset, type, value);
  return value;
}

bool Builder::is_zero_in(const Node& object, uint32_t offset, Type type) {
  Value held = load_value(object_of(object), offset, type);
  return (slot_count(type) == 2 ? held.as_long : held.as_int) == 0;
}

Object* Builder::object_of(const Node& node) {
  if (!node.is_constant() || node.type != Type::kRef) return nullptr;
  return node.object() != nullptr ? node.object()->get() : object_at(node.bits());
}

Node& Builder::load(Node& base, Access access, Node* index) {
  Type type = stack_type(access.type);
  return index == nullptr ? add(Op::kLoad, type, {&base}, access) : add(Op::kLoad, type, {&base, index}, access);
}

void Builder::store(Node& base, Access access, Node& value, Node* index) {
  add(index == nullptr ? make(Op::kStore, Type::kVoid, {&base, &value}, access)
                       : make(Op::kStore, Type::kVoid, {&base, index, &value}, access));
}

Node& Builder::load_from_class(Node& klass, Type type, size_t offset) {
  // These two differ from run to run.
  bool is_arbitrary =
      offset == offsetof(Class, vtable_methods) ||
      (offset == offsetof(Class, super_index) && klass.is_constant() && klass.as_class().super_index >= kDisplayDepth);
  if (!klass.is_constant() || is_arbitrary) return load(klass, {type, static_cast<int32_t>(offset), kImmutable});
  premises.of(klass.as_class());
  if (type == Type::kRef) return mirror_of(klass.as_class());
  Value value = 0;
  std::memcpy(&value, at_address<char>(klass.bits() + offset), size_t{1} << size_shift(type));
  bool is_class = (offset == offsetof(Class, component) || offset == offsetof(Class, super)) && value.as_int != 0;
  return is_class ? graph().constant(*at_address<Class>(value.as_int)) : constant(stack_type(type), value);
}

Node& Builder::array_length(Node& array) {
  Object* known = object_of(array);
  if (known == nullptr || !known->klass->is_array()) return add(Op::kArrayLength, Type::kInt, {&array});
  premises.note_length(array, as_array(known)->length);
  return constant(as_array(known)->length);
}

Node& Builder::narrow(Node& value, Type type) {
  if (type == Type::kBoolean) return add(Op::kAnd, Type::kInt, {&value, &constant(1)});
  if (stack_type(type) == type) return value;
  return add(Op::kNarrow, Type::kInt, {&value}, StoredType{type});
}

Node& Builder::effect(Op op, std::initializer_list<Node*> inputs, FrameState* state, const Payload& payload) {
  Node& node = make(op, Type::kVoid, inputs, payload);
  node.state = state;
  return add(node);
}

void Builder::count(const uint32_t& counter) {
  if (!compilation.is_full()) effect(Op::kCount, {}, nullptr, Counter{&counter});
}

Node& Builder::call_native(Op op, NativeCall call, Type result, std::span<Node* const> arguments) {
  Node& node = make(op, result, {}, call);
  node.inputs = graph().keep(arguments);
  return add(node);
}

Block& Builder::new_successor(double probability) {
  Block& successor = graph().new_block(block->frequency * probability);
  add_edge(*block, successor);
  successor.set_dominator(block);
  return successor;
}

Block* Builder::branch(Comparison comparison, double probability) {
  if (auto answer = decide(comparison)) return *answer ? nullptr : std::exchange(block, nullptr);
  return &fork(comparison, probability);
}

Block& Builder::fork(const Comparison& comparison, double probability) {
  add(Op::kIf, Type::kVoid, {comparison.left, comparison.right},
      Choice{comparison.test, static_cast<float>(probability)});
  Block& if_true = new_successor(probability);
  Block& if_false = new_successor(1 - probability);
  block = &if_false;
  assume(comparison.negated());
  block = &if_true;
  assume(comparison);
  return if_false;
}

void Builder::finish(Node& last) {
  add(last);
  block = nullptr;
}

void Builder::deoptimize(Reason reason, FrameState* state) {
  effect(Op::kDeoptimize, {}, state, reason);
  block = nullptr;
}

void Builder::return_with(Node* result) {
  finish(result == nullptr ? make(Op::kReturn, Type::kVoid) : make(Op::kReturn, Type::kVoid, {result}));
}

std::vector<Node*> Builder::merge(std::vector<Path>& paths) {
  std::erase_if(paths, [](const Path& path) { return path.block == nullptr; });
  block = paths.empty() ? nullptr : paths[0].block;
  if (paths.size() <= 1) return paths.empty() ? std::vector<Node*>{} : std::move(paths[0].values);
  Block& joined = graph().new_block(0);
  std::vector<Node*> values = paths[0].values;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == nullptr ||
        std::ranges::all_of(paths, [&](const Path& path) { return path.values[i] == values[i]; }))
      continue;
    Node& phi = make(Op::kPhi, values[i]->type);
    phi.inputs = graph().allocate<Node*>(paths.size());
    std::optional<Stamp> common;
    bool may_be_null = false;
    for (size_t edge = 0; edge < paths.size(); ++edge) {
      Node& input = *(phi.inputs[edge] = paths[edge].values[i]);
      block = paths[edge].block;
      may_be_null |= &input == &graph().null();
      if (&input != &graph().null()) common = common ? either(*common, stamp(input)) : stamp(input);
    }
    phi.stamp = common.value_or(Stamp{});
    phi.stamp.is_non_null &= !may_be_null;
    append(joined, phi);
    values[i] = &phi;
  }
  Block* dominator = paths[0].block;
  for (const Path& path : paths) {
    append(*path.block, make(Op::kGoto, Type::kVoid));
    add_edge(*path.block, joined);
    joined.frequency += path.block->frequency;
    dominator = &dominator->common_dominator(*path.block);
  }
  joined.set_dominator(dominator);
  block = &joined;
  return values;
}

Node& Builder::probable_value(Node& value) {
  auto known = probable_.find(&value);
  return known == probable_.end() ? value : *known->second;
}

void Builder::note_store(Node& object, int32_t offset, Node& value) {
  Node& holder = probable_value(object);
  if (holder.is(Op::kNew) && value.type == Type::kRef) stored_[{&holder, offset}] = &probable_value(value);
}

void Builder::note_load(Node& load) {
  if (!load.is(Op::kLoad) || load.type != Type::kRef) return;
  auto known = stored_.find({&probable_value(load.input(0)), load.access().offset});
  if (known != stored_.end()) probable_[&load] = known->second;
}

Class* Builder::probable_class(Node& object) {
  Stamp known = stamp(probable_value(object));
  return known.is_exact ? known.klass.get() : nullptr;
}

}  // namespace demi::jit
