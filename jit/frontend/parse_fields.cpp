// Fields, and the constants that final and stable ones give.
#include "jit/frontend/parser.h"
#include "vm/linker/resolution.h"

namespace demi::jit {
namespace {

// The collector changes a referent behind the program's back.
bool is_volatile(const Field& field) {
  return field.is_volatile() || (field.name == "referent" && field.holder->name == "java/lang/ref/Reference");
}

Access access_to(const Field& field) { return {field.type(), static_cast<int32_t>(field.offset), low_address(&field)}; }

}  // namespace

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
  if (b_.finals.is_settled(*field)) b_.set_immutable(base, access, *value);
  b_.note_store(base, access.offset, *value);
}

bool Parser::is_constructing(const Class& klass) const {
  return (method_.holder == &klass && method_.is_constructor()) ||
         (caller_ != nullptr && caller_->is_constructing(klass));
}

Node& Parser::load_field(Node& base, const Field& field) {
  // It is asked once, and before the field is read: another thread may be finishing the class's initializer.
  bool is_immutable = b_.finals.is_settled(field) &&
                      (field.is_static() || (!is_constructing(*field.holder) && !b_.tampered.contains(&base)));
  Access access = access_to(field);
  Object* object = Builder::object_of(base);
  bool may_fold = object != nullptr && (field.has(kStable) || is_immutable);
  if (may_fold && (field.is_static() || object->is_instance_of(*field.holder))) {
    Node& constant = b_.constant_in(object, field.offset, access.type);
    bool is_settled = field.has(kStable) && !constant.is_constant(0);
    auto dimensions = static_cast<int>(field.descriptor.find_first_not_of('['));
    if (is_settled && dimensions > 0) b_.stable_arrays[&constant] = dimensions;
    if (is_settled || is_immutable) return constant;
  }
  if (is_immutable) access.alias = kImmutable;
  uint32_t older_nodes = b_.graph().node_count();
  Node& value = b_.load(base, access);
  if (value.id >= older_nodes && value.type == Type::kRef)
    value.stamp = stamp_of_descriptor(*field.holder, field.descriptor);
  if (is_volatile(field)) b_.effect(Op::kFence, {}, nullptr);
  b_.note_load(value);
  return value;
}

}  // namespace demi::jit
