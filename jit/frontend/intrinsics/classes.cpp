// What the library asks about classes, and makes of them.
#include <array>

#include "jit/frontend/choosing.h"
#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/backtrace.h"

namespace demi::jit {
namespace {

Node& class_of(Builder& builder, Node& mirror) {
  Object* known = Builder::object_of(mirror);
  if (known != nullptr && jdk::klass.is(*known->klass)) return builder.graph().constant(class_of_mirror(known));
  return builder.load(mirror, {Type::kInt, kMirrorClassOffset, kImmutable});
}

Node& mirror_of(Builder& builder, Node& klass) {
  Node& mirror = builder.load_from_class(klass, Type::kRef, offsetof(Class, mirror));
  mirror.stamp = Stamp::exactly(jdk::klass.get());
  if (!mirror.is_constant()) builder.set_immutable(mirror, {Type::kInt, kMirrorClassOffset}, klass);
  return mirror;
}

Node* get_class(const IntrinsicCall& call) { return &mirror_of(call.builder, call.builder.load_class(call[0])); }

Node* is_instance(const IntrinsicCall& call) {
  return &call.builder.truth({{Condition::kInstance}, &call[1], &class_of(call.builder, call[0])});
}

template <size_t offset, auto unless>
Node* has_byte_other_than(const IntrinsicCall& call) {
  Node& byte = call.builder.load_from_class(class_of(call.builder, call[0]), Type::kByte, offset);
  return &call.builder.truth({{Condition::kNotEqual}, &byte, &call.builder.constant(static_cast<int32_t>(unless))});
}

Comparison is_interface(Builder& builder, Node& klass) {
  Node& access = builder.load_from_class(klass, Type::kChar, offsetof(Class, access));
  Node& flag = builder.add(Op::kAnd, Type::kInt, {&access, &builder.constant(kAccInterface)});
  return {{Condition::kNotEqual}, &flag, &builder.constant(0)};
}

Node* is_interface(const IntrinsicCall& call) {
  return &call.builder.truth(is_interface(call.builder, class_of(call.builder, call[0])));
}

// A record's address fits the low half of a pointer.
Node* superclass(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Node& klass = class_of(b, call[0]);
  Node& super =
      b.select(is_interface(b, klass), b.constant(0), b.load_from_class(klass, Type::kInt, offsetof(Class, super)));
  return choose(
      b, {{Condition::kNotEqual}, &super, &b.constant(0)}, 1 - tunables::other_class_probability,
      [&] { return &mirror_of(b, super); }, [&] { return &b.graph().null(); });
}

Node* modifiers(const IntrinsicCall& call) {
  Builder& b = call.builder;
  if (class_of(b, call[0]).is_constant()) {
    Value mirror = Builder::object_of(call[0]);
    return &b.constant(find_builtin(call.callee)->function(b.compilation.thread, &mirror).as_int);
  }
  Node& inverted = b.load(call[0], {Type::kInt, static_cast<int32_t>(jdk::klass.inverted_modifiers.offset())});
  return choose(
      b, {{Condition::kNotEqual}, &inverted, &b.constant(0)}, 1 - tunables::rare_probability,
      [&] {
        return &b.add(Op::kXor, Type::kInt, {&inverted, &b.constant(-1)});
      },
      [&] { return call_leaf_builtin(b, call.callee, call.arguments); });
}

int32_t is_subtype(const Class& sub, const Class& super) { return sub.is_subtype_of(super) ? 1 : 0; }

Node* is_assignable_from(const IntrinsicCall& call) {
  Builder& b = call.builder;
  call.ops.guard({{Condition::kNotEqual}, &call[1], &b.graph().null()}, Reason::kIntrinsic);
  Node& super = class_of(b, call[0]);
  Node& sub = class_of(b, call[1]);
  if (super.is_constant() && sub.is_constant()) return &b.constant(is_subtype(sub.as_class(), super.as_class()));
  Node& index = b.load_from_class(super, Type::kInt, offsetof(Class, super_index));
  Node& found = b.load(sub, {Type::kInt, offsetof(Class, supers), kImmutable}, &index);
  Comparison is_decisive{{Condition::kNotEqual}, &found, &b.constant(kSupersCollide)};
  if (!call.ops.frame.has_failed(Reason::kUnreached)) call.ops.guard(is_decisive, Reason::kUnreached);
  return choose(
      b, is_decisive, 1 - tunables::unusual_probability,
      [&] {
        return &b.truth({{Condition::kEqual}, &found, &super});
      },
      [&] {
        return &b.call_native(Op::kCallReader, is_subtype, Type::kInt, std::array{&sub, &super});
      });
}

Node* access_flags(const IntrinsicCall& call) {
  call.ops.guard({{Condition::kNotEqual}, &call[0], &call.builder.graph().null()}, Reason::kIntrinsic);
  return &call.builder.load_from_class(class_of(call.builder, call[0]), Type::kChar, offsetof(Class, access));
}

Node* caller_class(const IntrinsicCall& call) {
  const Frame* caller = call.ops.frame.caller;
  while (caller != nullptr && is_transparent_to_callers(caller->method)) caller = caller->caller;
  return caller != nullptr ? &call.builder.mirror_of(*caller->method.holder) : nullptr;
}

Node* allocate_instance(const IntrinsicCall& call) {
  Object* mirror = Builder::object_of(call[1]);
  if (mirror == nullptr || !jdk::klass.is(*mirror->klass)) return nullptr;
  Class& klass = class_of_mirror(mirror);
  bool is_plain = call.builder.is_initialized(klass) && !klass.is_abstract() && !jdk::klass.is(klass);
  return is_plain ? &call.ops.allocate(klass) : nullptr;
}

// Unless the component is constant, only arrays of references. The array's class must have been made before.
Node* new_array(const IntrinsicCall& call) {
  Builder& b = call.builder;
  call.ops.guard({{Condition::kNotEqual}, &call[0], &b.graph().null()}, Reason::kIntrinsic);
  Node& component = class_of(b, call[0]);
  if (component.is_constant()) {
    Class* klass = component.as_class().array_class;
    return klass == nullptr ? nullptr
                            : &call.ops.allocate_array(b.graph().constant(*klass), klass->element_type, call[1]);
  }
  Node& klass = b.load(component, {Type::kInt, offsetof(Class, array_class)});
  Node& type = b.load_from_class(component, Type::kByte, offsetof(Class, type));
  Node& usable =
      b.select({{Condition::kEqual}, &type, &b.constant(static_cast<int32_t>(Type::kRef))}, klass, b.constant(0));
  return choose(
      b, {{Condition::kNotEqual}, &usable, &b.constant(0)}, 1 - tunables::unusual_probability,
      [&] { return &call.ops.allocate_array(klass, Type::kRef, call[1]); },
      [&] { return call.ops.call_directly(call.callee, call.arguments); });
}

int32_t length_if_array(Array* object) { return object != nullptr && object->klass->is_array() ? object->length : -1; }

Node* array_length(const IntrinsicCall& call) {
  Node& length = call.builder.call_native(Op::kCallReader, length_if_array, Type::kInt, call.arguments);
  return call.or_call({{Condition::kGreaterOrEqual}, &length, &call.builder.constant(0)}, [&] { return &length; });
}

constexpr Intrinsic kIntrinsics[] = {
    {jdk::object, "getClass", "", get_class},
    {jdk::klass, "isInstance", "", is_instance},
    {jdk::klass, "isAssignableFrom", "", is_assignable_from},
    {jdk::klass, "isArray", "", has_byte_other_than<offsetof(Class, element_type), Type::kVoid>},
    {jdk::klass, "isPrimitive", "", has_byte_other_than<offsetof(Class, type), Type::kRef>},
    {jdk::klass, "isHidden", "", has_byte_other_than<offsetof(Class, is_hidden), false>},
    {jdk::klass, "isInterface", "", is_interface},
    {jdk::klass, "getSuperclass", "", superclass},
    {jdk::klass, "getModifiers", "", modifiers},
    {jdk::reflection, "getClassAccessFlags", "", access_flags},
    {jdk::reflection, "getCallerClass", "", caller_class},
    {jdk::unsafe, "allocateInstance", "", allocate_instance},
    {jdk::reflect_array, "newArray", "", new_array},
    {jdk::reflect_array, "getLength", "", array_length, true},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
