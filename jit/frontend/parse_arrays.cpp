// Arrays: their elements, and making them.
#include "jit/frontend/parser.h"
#include "jit/tunables.h"
#include "vm/classfile/descriptors.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"

namespace demi::jit {
namespace {

constinit KnownClass index_exception{"java/lang/ArrayIndexOutOfBoundsException"};
constinit KnownClass reflect_array_class{"java/lang/reflect/Array"};
constinit KnownMethod multi_new_array{reflect_array_class, "multiNewArray", "(Ljava/lang/Class;[I)Ljava/lang/Object;"};

Access element_access(Type type) { return {type, kArrayDataOffset, array_alias(type)}; }

// Null unless the element is known, and will never change.
Node* stable_element(Builder& builder, const Node& array, const Node& index, Type type) {
  auto stable = builder.stable_arrays.find(&array);
  if (stable == builder.stable_arrays.end() || !index.is_constant()) return nullptr;
  Array* known = as_array(Builder::object_of(array));
  if (array_alias(known->klass->element_type) != array_alias(type)) return nullptr;
  if (index.number < 0 || index.number >= known->length) return nullptr;
  Node& constant = builder.constant_in(known, kArrayDataOffset + (index.number << size_shift(type)), type);
  if (constant.is_constant(0)) return nullptr;
  if (stable->second > 1) builder.stable_arrays[&constant] = stable->second - 1;
  return &constant;
}

}  // namespace

void Parser::check_element(Node& array, Node& index) {
  check_not_null(array);
  check({{Condition::kBelow}, &index, &b_.array_length(array)}, Reason::kBounds, index_exception);
}

void Parser::parse_array_load() {
  Type type = element_type(instruction_.opcode);
  Node& index = pop(Type::kInt);
  Node& array = pop(Type::kRef);
  check_element(array, index);
  if (Node* constant = stable_element(b_, array, index, type)) return push(*constant);
  Node& value = b_.load(array, element_access(type), &index);
  if (const Class* klass = b_.stamp(array).klass;
      type == Type::kRef && klass != nullptr && klass->element_type == Type::kRef) {
    // A load may be moved above a cast of its array only together with the cast.
    value.stamp = declared_stamp(klass->component);
  }
  push(value);
}

void Parser::parse_array_store() {
  Type type = element_type(instruction_.opcode);
  Node* value = &pop(stack_type(type));
  Node& index = pop(Type::kInt);
  Node& array = pop(Type::kRef);
  check_element(array, index);
  if (type == Type::kRef) check_store(array, *value);
  if (type == Type::kByte) {
    Comparison holds_booleans{
        {Condition::kEqual}, &b_.load_class(array), &b_.graph().constant(primitive_array_class(Type::kBoolean))};
    value = &b_.select(holds_booleans, b_.narrow(*value, Type::kBoolean), *value);
  }
  b_.store(array, element_access(type), *value, &index);
}

// Most arrays are of exactly the class that they are declared with, and then the check is a constant one, or none.
void Parser::check_store(Node& array, Node& value) {
  if (value.is_constant(0)) return;
  Node* klass = &b_.load_class(array);
  Class* declared = b_.stamp(array).klass;
  if (!klass->is_constant() && b_.compilation.is_full() && declared != nullptr && declared->is_array() &&
      (declared->component == &object_class.get() || !declared->component->is_abstract()) &&
      !has_failed(Reason::kClass)) {
    guard({{Condition::kEqual}, klass, &b_.graph().constant(*declared)}, Reason::kClass);
    klass = &b_.graph().constant(*declared);
  }
  if (klass->is_constant() && klass->as_class().element_type != Type::kRef) return;
  Node& component = b_.load_from_class(*klass, Type::kInt, offsetof(Class, component));
  guard({{Condition::kInstance, true}, &value, &component}, Reason::kCast);
}

Node& Parser::allocate_array(Node& array_class, Type element, Node& length) {
  guard({{Condition::kGreaterOrEqual}, &length, &b_.constant(0)}, Reason::kAllocation);
  Node& array = b_.make(Op::kNewArray, Type::kRef, {&array_class, &length});
  array.stamp = array_class.is_constant() ? Stamp::exactly(array_class.as_class()) : Stamp{.is_non_null = true};
  array.access.type = element;
  array.state = state_before();
  b_.has_allocated = true;
  return b_.add(array);
}

void Parser::parse_new_array() {
  Opcode opcode = instruction_.opcode;
  Class* klass = opcode == Opcode::kNewarray ? &primitive_class(newarray_type(instruction_.operand))
                                             : resolved_class(*method_.holder, instruction_.operand);
  if (klass == nullptr) return deoptimize(Reason::kUnresolved, state_before());
  if (opcode != Opcode::kMultianewarray) {
    if (dimensions_of(*klass) == kMaxDimensions) return deoptimize(Reason::kLinkage, state_before());
    return push(allocate_array(b_.graph().constant(array_class_of(*klass)), klass->type, pop(Type::kInt)));
  }
  top_ -= instruction_.count;
  Arguments lengths(&slots_[top_], instruction_.count);
  for (Node* length : lengths) guard({{Condition::kGreaterOrEqual}, length, &b_.constant(0)}, Reason::kAllocation);
  push(allocate_arrays(*klass, lengths));
}

Node& Parser::allocate_arrays(Class& klass, Arguments lengths) {
  auto allocate_one = [&](Class& type, Node& length) -> Node& {
    return allocate_array(b_.graph().constant(type), type.element_type, length);
  };
  if (lengths.size() == 2 && lengths[0]->is_constant() && lengths[0]->number <= tunables::kInlineRows) {
    Node& rows = allocate_one(klass, *lengths[0]);
    for (int row = 0; row < lengths[0]->number; ++row) {
      b_.store(rows, element_access(Type::kRef), allocate_one(*klass.component, *lengths[1]), &b_.constant(row));
    }
    return rows;
  }
  Node& list = allocate_one(primitive_array_class(Type::kInt), b_.constant(static_cast<int32_t>(lengths.size())));
  Class* element = &klass;
  for (int dimension = 0; dimension < std::ssize(lengths); ++dimension, element = element->component) {
    b_.store(list, element_access(Type::kInt), *lengths[dimension], &b_.constant(dimension));
  }
  Node& array = *call_directly(multi_new_array.get(), std::array{&b_.constant(element->mirror.get()), &list});
  array.stamp = Stamp::exactly(klass);
  return array;
}

}  // namespace demi::jit
