// Fields, arrays, allocation, casts and monitors.
#include <algorithm>

#include "jit/frontend/parser.h"
#include "jit/tunables.h"
#include "vm/jdk/known.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"

namespace demi::jit {
namespace {

constinit KnownClass null_exception{"java/lang/NullPointerException"};
constinit KnownClass index_exception{"java/lang/ArrayIndexOutOfBoundsException"};
constinit KnownClass cast_exception{"java/lang/ClassCastException"};
constinit KnownClass finalizer_class{"java/lang/ref/Finalizer"};
constinit KnownMethod finalizer_register{finalizer_class, "register", "(Ljava/lang/Object;)V"};
constinit KnownClass reflect_array_class{"java/lang/reflect/Array"};
constinit KnownMethod multi_new_array{reflect_array_class, "multiNewArray", "(Ljava/lang/Class;[I)Ljava/lang/Object;"};

// Reflection can change most finals. It cannot reach these, or the library promises not to.
bool is_immutable(const Field& field) {
  std::string_view holder = field.holder->name;
  if (!field.is_final() || holder == "java/lang/System" || holder == "java/lang/invoke/CallSite") return false;
  if (field.is_static()) return field.holder->is_initialized();
  if (field.has(kTrustedFinal)) return true;
  if (!field.holder->loader->is_boot()) return false;
  bool is_value =
      holder.starts_with("java/lang/") && field.holder->is_final() && (field.name == "value" || field.name == "coder");
  return is_value || holder.starts_with("java/lang/invoke/") || holder.ends_with("FieldUpdaterImpl");
}

// The collector changes a referent behind the program's back.
bool is_volatile(const Field& field) {
  return field.is_volatile() || (field.name == "referent" && field.holder->name == "java/lang/ref/Reference");
}

Access access_to(const Field& field) { return {field.type(), static_cast<int32_t>(field.offset), low_address(&field)}; }

Value read(Object* object, uint32_t offset, Type type) {
  switch (type) {
    case Type::kBoolean: return int32_t{object->at<uint8_t>(offset)};
    case Type::kByte: return int32_t{object->at<int8_t>(offset)};
    case Type::kChar: return int32_t{object->at<uint16_t>(offset)};
    case Type::kShort: return int32_t{object->at<int16_t>(offset)};
    default: return slot_count(type) == 2 ? Value(object->at<int64_t>(offset)) : Value(object->at<int32_t>(offset));
  }
}

Access element_access(Type type) { return {type, kArrayDataOffset, array_alias(type)}; }

}  // namespace

void Parser::check_not_null(Node& object) {
  check({{Condition::kNotEqual}, &object, &b_.graph().null()}, Reason::kNull, null_exception);
}

void Parser::check_element(Node& array, Node& index) {
  check_not_null(array);
  check({{Condition::kBelow}, &index, &b_.array_length(array)}, Reason::kBounds, index_exception);
}

// Hot code in a class's own initializer goes on, and so does this code once the class is ready.
void Parser::ensure_initialized(Class& klass) {
  if (klass.is_initialized()) return;
  Node& record = b_.graph().constant(klass);
  Node& state = b_.load(record, {Type::kByte, offsetof(Class, state)});
  Node& initializer = b_.load(record, {Type::kLong, offsetof(Class, initializing_thread)});
  Node& is_ready =
      b_.truth({{Condition::kEqual}, &state, &b_.constant(static_cast<int32_t>(ClassState::kInitialized))});
  Node& is_ours = b_.truth({{Condition::kEqual}, &initializer, &b_.add(Op::kCurrentThread, Type::kLong, {})});
  guard({{Condition::kNotEqual}, &b_.add(Op::kOr, Type::kInt, {&is_ready, &is_ours}), &b_.constant(0)},
        Reason::kUninitialized);
  b_.effect(Op::kFence, {}, nullptr);
}

void Parser::parse_field() {
  Opcode opcode = instruction_.opcode;
  FieldAccess kind{opcode <= Opcode::kPutstatic, opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield};
  const Field* field = resolved_field(method_, instruction_.operand, kind);
  if (field == nullptr) return deoptimize(Reason::kUnresolved, state_before());
  Node* value = kind.is_write ? &pop(stack_type(field->type())) : nullptr;
  Node& base = kind.is_static ? b_.constant(field->holder->mirror.get()) : pop(Type::kRef);
  kind.is_static ? ensure_initialized(*field->holder) : check_not_null(base);
  if (value == nullptr) return push(load_field(base, *field));

  Access access = access_to(*field);
  value = &b_.narrow(*value, access.type);
  if (field->is_volatile()) b_.effect(Op::kFence, {}, nullptr);
  b_.store(base, access, *value);
  if (field->is_volatile()) b_.effect(Op::kFence, {}, nullptr, 1);
  if (is_immutable(*field)) b_.set_immutable(base, access, *value);
  b_.note_store(base, access.offset, *value);
}

Node& Parser::load_field(Node& base, const Field& field) {
  Access access = access_to(field);
  Object* object = Builder::object_of(base);
  if (object != nullptr && (field.is_static() || object->is_instance_of(*field.holder))) {
    Value value = read(object, field.offset, access.type);
    bool is_settled = field.has(kStable) && value.as_long != 0;
    if (is_settled || is_immutable(field)) {
      Node& constant = b_.constant(stack_type(access.type), value);
      if (is_settled && field.descriptor[0] == '[')
        b_.stable_arrays[&constant] = static_cast<int>(field.descriptor.find_first_not_of('['));
      return constant;
    }
  }
  if (is_immutable(field)) access.alias = kImmutable;
  uint32_t older_nodes = b_.graph().node_count();
  Node& value = b_.load(base, access);
  if (value.id >= older_nodes && value.type == Type::kRef)
    value.stamp = stamp_of_descriptor(*field.holder, field.descriptor);
  if (is_volatile(field)) b_.effect(Op::kFence, {}, nullptr);
  b_.note_load(value);
  return value;
}

void Parser::parse_array_load() {
  Type type = element_type(instruction_.opcode);
  Node& index = pop(Type::kInt);
  Node& array = pop(Type::kRef);
  check_element(array, index);
  auto stable = b_.stable_arrays.find(&array);
  if (stable != b_.stable_arrays.end() && index.is_constant()) {
    Array* known = as_array(Builder::object_of(array));
    bool is_there = array_alias(known->klass->element_type) == array_alias(type) && index.number >= 0 &&
                    index.number < known->length;
    Value value = is_there ? read(known, kArrayDataOffset + (index.number << size_shift(type)), type) : Value(0);
    if (value.as_long != 0) {
      Node& constant = b_.constant(stack_type(type), value);
      if (stable->second > 1) b_.stable_arrays[&constant] = stable->second - 1;
      return push(constant);
    }
  }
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

Node& Parser::allocate(Class& klass) {
  Node& object = b_.make(Op::kNew, Type::kRef);
  object.stamp = Stamp::exactly(klass);
  object.state = state_before();
  b_.has_allocated = true;
  return b_.add(object);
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

void Parser::parse_new() {
  Class* klass = resolved_class(*method_.holder, instruction_.operand);
  if (klass == nullptr || klass->state < ClassState::kLinked) return deoptimize(Reason::kUnresolved, state_before());
  if (klass->is_abstract()) return deoptimize(Reason::kLinkage, state_before());
  ensure_initialized(*klass);
  Node* object = &allocate(*klass);
  push(*object);
  if (klass->has_finalizer) call_directly(finalizer_register.get(), {&object, 1});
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

void Parser::record_type(Node& object) {
  if (!b_.compilation.is_full())
    b_.effect(Op::kRecordType, {&object}, nullptr, low_address(&profile_.types(instruction_.bci)));
}

TypeProfile Parser::type_counts() const {
  TypeProfile counts = profile_.types(instruction_.bci);
  return counts.rows[0].klass == nullptr && counts.nulls == 0 ? MethodProfile::of(method_).types(instruction_.bci)
                                                              : counts;
}

std::optional<Reason> Parser::class_guess() const {
  if (has_failed(Reason::kClassAgain)) return std::nullopt;
  return has_failed(Reason::kClass) ? Reason::kClassAgain : Reason::kClass;
}

void Parser::parse_type_test() {
  bool is_cast = instruction_.opcode == Opcode::kCheckcast;
  Node& object = pop(Type::kRef);
  Class* wanted = resolved_class(*method_.holder, instruction_.operand);
  if (wanted == nullptr) {
    // Null passes without resolving it.
    Block* other = b_.branch({{Condition::kNotEqual}, &object, &b_.graph().null()}, 0.5);
    if (b_.block != nullptr) deoptimize(Reason::kUnresolved, state_before());
    b_.block = other;
    return push(is_cast ? b_.graph().null() : b_.constant(0));
  }
  Comparison passes{{Condition::kInstance, is_cast}, &object, &b_.graph().constant(*wanted)};
  if (!b_.decide(passes)) {
    record_type(object);
    // Knowing the one class that comes here makes this test cheaper, and binds the calls that follow it.
    TypeProfile seen = type_counts();
    Class* only = seen.rows[0].klass;
    if (b_.compilation.is_full() && seen.rows[0].count >= tunables::kLeastSamples && seen.nulls == 0 &&
        !has_failed(Reason::kNull) &&
        strategy_at(method_, instruction_.bci, b_.compilation.options).follows_profile()) {
      guard({{Condition::kNotEqual}, &object, &b_.graph().null()}, Reason::kNull);
      if (seen.rows[1].klass == nullptr && only->is_subtype_of(*wanted) && !has_failed(Reason::kClass)) {
        guard({{Condition::kEqual}, &b_.load_class(object), &b_.graph().constant(*only)}, Reason::kClass);
      }
    }
  }
  if (is_cast) check(passes, Reason::kCast, cast_exception);
  push(is_cast ? object : b_.truth(passes));
}

void Parser::parse_monitor() {
  Node& object = pop(Type::kRef);
  check_not_null(object);
  if (instruction_.opcode == Opcode::kMonitorexit) {
    b_.effect(Op::kMonitorExit, {&object}, state_before());
    return;
  }
  int next = instruction_.next();
  b_.effect(Op::kMonitorEnter, {&object},
            make_state(Resume::kExecute, next, live_slots(next, top_ - method_.max_locals)));
}

}  // namespace demi::jit
