// Arrays: their elements, and making them.

#include "jit/frontend/instructions.h"
#include "runtime/base/tunables.h"
#include "vm/classfile/descriptors.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"

namespace demi::jit {
namespace {

Access element_access(Type type) { return {type, kArrayDataOffset, array_alias(type)}; }

// Null unless the element is known, and will never change.
Node* stable_element(Builder& builder, const Node& array, const Node& index, Type type) {
  auto stable = builder.stable_arrays.find(&array);
  if (stable == builder.stable_arrays.end() || !index.is_constant()) return nullptr;
  Array* known = as_array(Builder::object_of(array));
  if (array_alias(known->klass->element_type) != array_alias(type)) return nullptr;
  if (index.bits() < 0 || index.bits() >= known->length) return nullptr;
  uint32_t offset = kArrayDataOffset + (index.bits() << size_shift(type));
  if (Builder::is_zero_in(array, offset, type)) return nullptr;
  Node& constant = builder.constant_in(array, offset, type);
  if (stable->second > 1) builder.stable_arrays[&constant] = stable->second - 1;
  return &constant;
}

void check_element(Operations& ops, Node& array, Node& index) {
  Builder& b = ops.builder;
  ops.check_not_null(array);
  ops.check({{Condition::kBelow}, &index, &b.array_length(array)}, Reason::kBounds);
}

// Most arrays are of exactly the class that they are declared with, and then the check is a constant one, or none.
void check_store(Operations& ops, Node& array, Node& value) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  if (value.is_constant(0)) return;
  Node* klass = &b.load_class(array);
  Class* declared = b.stamp(array).klass;
  if (!klass->is_constant() && b.compilation.is_full() && declared != nullptr && declared->is_array() &&
      (jdk::object.is(*declared->component) || !declared->component->is_abstract()) &&
      !frame.has_failed(Reason::kClass)) {
    ops.guard({{Condition::kEqual}, klass, &b.graph().constant(*declared)}, Reason::kClass);
    klass = &b.graph().constant(*declared);
  }
  if (klass->is_constant() && klass->as_class().element_type != Type::kRef) return;
  Node& component = b.load_from_class(*klass, Type::kInt, offsetof(Class, component));
  ops.check({{Condition::kInstance, true}, &value, &component}, Reason::kArrayStore);
}

Node& allocate_arrays(Operations& ops, Class& klass, Arguments lengths) {
  Builder& b = ops.builder;
  auto allocate_one = [&](Class& type, Node& length) -> Node& {
    return ops.allocate_array(b.graph().constant(type), type.element_type, length);
  };
  if (lengths.size() == 2 && lengths[0]->is_constant() && lengths[0]->bits() <= tunables::inline_rows) {
    Node& rows = allocate_one(klass, *lengths[0]);
    for (int row = 0; row < lengths[0]->bits(); ++row) {
      b.store(rows, element_access(Type::kRef), allocate_one(*klass.component, *lengths[1]), &b.constant(row));
    }
    return rows;
  }
  Node& list = allocate_one(primitive_array_class(Type::kInt), b.constant(static_cast<int32_t>(lengths.size())));
  Class* element = &klass;
  for (int dimension = 0; dimension < std::ssize(lengths); ++dimension, element = element->component) {
    b.store(list, element_access(Type::kInt), *lengths[dimension], &b.constant(dimension));
  }
  Node& array = *ops.call_directly(jdk::reflect_array.multi_new_array.get(), std::array{&b.mirror_of(*element), &list});
  array.stamp = Stamp::exactly(klass);
  return array;
}

}  // namespace

void parse_array_load(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Type type = element_type(frame.instruction().opcode);
  Node& index = frame.pop(Type::kInt);
  Node& array = frame.pop(Type::kRef);
  check_element(ops, array, index);
  if (Node* constant = stable_element(b, array, index, type)) return frame.push(*constant);
  Node& value = b.load(array, element_access(type), &index);
  if (const Class* klass = b.stamp(array).klass;
      type == Type::kRef && klass != nullptr && klass->element_type == Type::kRef) {
    // A load may be moved above a cast of its array only together with the cast.
    value.stamp = declared_stamp(klass->component);
  }
  frame.push(value);
}

void parse_array_store(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Type type = element_type(frame.instruction().opcode);
  Node* value = &frame.pop(stack_type(type));
  Node& index = frame.pop(Type::kInt);
  Node& array = frame.pop(Type::kRef);
  check_element(ops, array, index);
  if (type == Type::kRef) check_store(ops, array, *value);
  if (type == Type::kByte) {
    Comparison holds_booleans{
        {Condition::kEqual}, &b.load_class(array), &b.graph().constant(primitive_array_class(Type::kBoolean))};
    value = &b.select(holds_booleans, b.narrow(*value, Type::kBoolean), *value);
  }
  b.store(array, element_access(type), *value, &index);
}

void parse_new_array(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Opcode opcode = frame.instruction().opcode;
  Class* klass = opcode == Opcode::kNewarray ? &primitive_class(newarray_type(frame.instruction().operand))
                                             : b.resolved_class(frame.method, frame.instruction().operand);
  if (klass == nullptr) return ops.deoptimize(Reason::kUnresolved);
  bool is_multiple = opcode == Opcode::kMultianewarray;
  if (!is_multiple && dimensions_of(*klass) == kMaxDimensions) return ops.deoptimize(Reason::kLinkage);
  Arguments lengths = frame.pop_slots(is_multiple ? frame.instruction().count : 1);
  for (Node* length : lengths) ops.check({{Condition::kGreaterOrEqual}, length, &b.constant(0)}, Reason::kNegativeSize);
  frame.push(is_multiple ? allocate_arrays(ops, *klass, lengths)
                         : ops.allocate_array(b.graph().constant(array_class_of(*klass)), klass->type, *lengths[0]));
}

}  // namespace demi::jit
