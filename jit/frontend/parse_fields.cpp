// Fields, and the constants that final and stable ones give.

#include <algorithm>

#include "jit/frontend/instructions.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"

namespace demi::jit {
namespace {

// The collector changes a referent behind the program's back.
bool is_volatile(const Field& field) { return field.is_volatile() || jdk::reference.referent.is(field); }

// A handle is quick only as a constant, and a variable that holds one seldom changes.
Node& guess_handle(Operations& ops, const Node& base, const Field& field, Node& value) {
  Builder& b = ops.builder;
  Object* holder = Builder::object_of(base);
  bool is_there = holder != nullptr && (field.is_static() || holder->is_instance_of(*field.holder));
  if (!is_there || value.type != Type::kRef || !b.compilation.is_full() || ops.frame.has_failed(Reason::kUnreached))
    return value;
  const Class* declared = value.stamp.klass;
  bool is_handle = declared != nullptr && (jdk::method_handle.is(*declared) || jdk::var_handle.is(*declared));
  // The library's own fields of these types are read at instructions that all handles share.
  if (!is_handle || field.holder->loader->is_boot() || !b.compilation.options.is_enabled(kIntrinsicsPart)) return value;
  if (Builder::is_zero_in(base, field.offset, Type::kRef)) return value;
  Node& held = b.constant_in(base, field.offset, Type::kRef);
  ops.guard({{Condition::kEqual}, &value, &held}, Reason::kUnreached);
  return held;
}

// Whether it has just been made, and no other thread can have it yet. None can then tell when a store to it is done.
bool is_unpublished(const Builder& b, const Node& object) {
  if (!object.is(Op::kNew) || object.block != b.block || !b.compilation.options.is_enabled("escape")) return false;
  for (auto node = b.block->nodes.rbegin(); *node != &object; ++node) {
    if (std::ranges::count((*node)->inputs.subspan(is_access(**node) ? 1 : 0), &object) != 0 &&
        !(*node)->is(Op::kFence))
      return false;
  }
  return true;
}

bool is_settled(Builder& b, const Field& field) {
  return b.finals.is_settled(field) && (!field.is_static() || b.is_initialized(*field.holder));
}

Node& load_field(Operations& ops, Node& base, const Field& field) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  // It is asked once, and before the field is read: another thread may be finishing the class's initializer.
  bool is_immutable = is_settled(b, field) &&
                      (field.is_static() || (!frame.is_constructing(*field.holder) && !b.tampered.contains(&base)));
  Access access = access_to(field);
  Object* object = Builder::object_of(base);
  bool is_there = object != nullptr && (field.is_static() || object->is_instance_of(*field.holder));
  bool is_stable = is_there && field.has(kStable) && !Builder::is_zero_in(base, field.offset, access.type);
  if (is_stable || (is_there && is_immutable)) {
    Node& constant = b.constant_in(base, field.offset, access.type);
    auto dimensions = static_cast<int>(field.descriptor.find_first_not_of('['));
    if (is_stable && dimensions > 0) b.stable_arrays[&constant] = dimensions;
    return constant;
  }
  if (is_immutable) access.alias = kImmutable;
  uint32_t older_nodes = b.graph().node_count();
  Node& value = b.load(base, access);
  if (value.id >= older_nodes && value.type == Type::kRef)
    value.stamp = b.stamp_of_descriptor(*field.holder, field.descriptor);
  if (is_volatile(field)) b.effect(Op::kFence, {&base}, nullptr);
  b.note_load(value);
  return guess_handle(ops, base, field, value);
}

}  // namespace

Access access_to(const Field& field) { return {field.type(), static_cast<int32_t>(field.offset), low_address(&field)}; }

void parse_field(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Opcode opcode = frame.instruction().opcode;
  FieldAccess kind{opcode <= Opcode::kPutstatic, opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield};
  const Field* field = resolved_field(frame.method, frame.instruction().operand, kind);
  if (field == nullptr) return ops.deoptimize(Reason::kUnresolved);
  b.premises.note_field(frame.method, frame.instruction().operand, kind, *field);
  Node* value = kind.is_write ? &frame.pop(stack_type(field->type())) : nullptr;
  Node& base = kind.is_static ? b.mirror_of(*field->holder) : frame.pop(Type::kRef);
  kind.is_static ? ops.ensure_initialized(*field->holder) : ops.check_not_null(base);
  if (value == nullptr) return frame.push(load_field(ops, base, *field));

  Access access = access_to(*field);
  value = &b.narrow(*value, access.type);
  if (field->is_volatile()) b.effect(Op::kFence, {&base}, nullptr);
  b.store(base, access, *value);
  if (field->is_volatile())
    b.effect(Op::kFence, {&base}, nullptr, is_unpublished(b, base) ? Ordering::kAcquireRelease : Ordering::kFull);
  if (is_settled(b, *field)) b.set_immutable(base, access, *value);
  b.note_store(base, access.offset, *value);
}

}  // namespace demi::jit
