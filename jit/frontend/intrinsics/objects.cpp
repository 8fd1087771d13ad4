// Objects, classes and threads.
#include <mutex>

#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "runtime/code/entry_points.h"
#include "runtime/heap/references.h"
#include "runtime/threads/monitors.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"

namespace demi::jit {
namespace {

Node& class_of(Builder& builder, Node& mirror) {
  Object* known = Builder::object_of(mirror);
  if (known != nullptr && jdk::klass.is(*known->klass)) return builder.graph().constant(class_of_mirror(known));
  return builder.load(mirror, {Type::kInt, kMirrorClassOffset, kImmutable});
}

// It may rest on the classes that are linked so far.
bool has_no_finalizer(Builder& builder, Node& object) {
  static const CallTarget kFinalize =
      make_call_target(jdk::object.get(), jdk::object.finalize.get(), InvokeKind::kVirtual);
  Stamp known = builder.stamp(object);
  if (known.klass == nullptr || known.klass->is_interface() || known.klass->has_finalizer) return false;
  if (known.is_exact || known.klass->is_final()) return true;
  Method* inherited = known.klass->vtable_methods[kFinalize.method->vtable_index];
  std::lock_guard lock(hierarchy_lock());
  if (only_implementation(kFinalize, *known.klass) != inherited) return false;
  builder.compilation.assumptions.push_back({&kFinalize, known.klass, inherited});
  return true;
}

Node* construct(const IntrinsicCall& call) {
  Builder& b = call.builder;
  if (has_no_finalizer(b, call[0])) return call.done();
  Node& has_finalizer = b.load_from_class(b.load_class(call[0]), Type::kByte, offsetof(Class, has_finalizer));
  Block* finalizable =
      b.branch({{Condition::kEqual}, &has_finalizer, &b.constant(0)}, 1 - tunables::kOtherClassProbability);
  std::vector<Path> paths;
  if (b.block != nullptr) paths.push_back(b.leave({}));
  b.block = finalizable;
  if (b.block != nullptr) {
    call.ops.call_directly(jdk::finalizer.register_object.get(), call.arguments);
    paths.push_back(b.leave({}));
  }
  b.merge(paths);
  return call.done();
}

Node* get_class(const IntrinsicCall& call) {
  Node& klass = call.builder.load_class(call[0]);
  Node& mirror = call.builder.load_from_class(klass, Type::kRef, offsetof(Class, mirror));
  mirror.stamp = Stamp::exactly(jdk::klass.get());
  if (!mirror.is_constant()) call.builder.set_immutable(mirror, {Type::kInt, kMirrorClassOffset}, klass);
  return &mirror;
}

Node* hash_code(const IntrinsicCall& call) {
  Builder& b = call.builder;
  call.ops.guard({{Condition::kNotEqual}, &call[0], &b.graph().null()}, Reason::kIntrinsic);
  Node& word = b.load(call[0], {Type::kInt, kLockWordOffset});
  Node& tag = b.add(Op::kAnd, Type::kInt, {&word, &b.constant(kLockTagMask)});
  Block* unhashed = b.branch({{Condition::kEqual}, &tag, &b.constant(kHashedTag)}, 1 - tunables::kUnusualProbability);
  Node& hash = b.add(Op::kUshr, Type::kInt, {&word, &b.constant(kLockTagBits)});
  std::vector<Path> paths{b.leave({&hash})};
  b.block = unhashed;
  Node& made = b.call_native(Op::kCallReader, identity_hash, Type::kInt,
                             std::array{&b.add(Op::kCurrentThread, Type::kLong, {}), &call[0]});
  paths.push_back(b.leave({&made}));
  return b.merge(paths)[0];
}

Node* current_thread(const IntrinsicCall& call) {
  Node& thread = call.builder.load(call.builder.add(Op::kCurrentThread, Type::kLong, {}),
                                   {Type::kRef, offsetof(Thread, java_thread), kImmutable});
  thread.stamp = stamp_of_descriptor(*call.callee.holder, jdk::thread.descriptor());
  thread.stamp.is_non_null = true;
  return &thread;
}

Node* is_instance(const IntrinsicCall& call) {
  return &call.builder.truth({{Condition::kInstance}, &call[1], &class_of(call.builder, call[0])});
}

template <size_t offset, Type unless>
Node* has_type_other_than(const IntrinsicCall& call) {
  Node& type = call.builder.load_from_class(class_of(call.builder, call[0]), Type::kByte, offset);
  return &call.builder.truth({{Condition::kNotEqual}, &type, &call.builder.constant(static_cast<int32_t>(unless))});
}

int32_t is_subtype(const Class& sub, const Class& super) { return sub.is_subtype_of(super) ? 1 : 0; }

Node* is_assignable_from(const IntrinsicCall& call) {
  Builder& b = call.builder;
  call.ops.guard({{Condition::kNotEqual}, &call[1], &b.graph().null()}, Reason::kIntrinsic);
  Node& super = class_of(b, call[0]);
  Node& sub = class_of(b, call[1]);
  if (super.is_constant() && sub.is_constant()) return &b.constant(is_subtype(sub.as_class(), super.as_class()));
  return &b.call_native(Op::kCallPure, is_subtype, Type::kInt, std::array{&sub, &super});
}

Node* access_flags(const IntrinsicCall& call) {
  call.ops.guard({{Condition::kNotEqual}, &call[0], &call.builder.graph().null()}, Reason::kIntrinsic);
  return &call.builder.load_from_class(class_of(call.builder, call[0]), Type::kChar, offsetof(Class, access));
}

// Only frames of the JDK are ever passed over in looking for a caller.
Node* caller_class(const IntrinsicCall& call) {
  const Frame* caller = call.ops.frame.caller;
  if (caller == nullptr || caller->method.holder->is_trusted) return nullptr;
  return &call.builder.constant(caller->method.holder->mirror.get());
}

// The collector may clear the referent at any safepoint, so it is read as memory that nothing is known of.
Node* refers_to(const IntrinsicCall& call) {
  Node& referent = call.builder.load(call[0], {Type::kRef, static_cast<int32_t>(reference_layout.referent)});
  return &call.builder.truth({{Condition::kEqual}, &referent, &call[1]});
}

Node* allocate_instance(const IntrinsicCall& call) {
  Object* mirror = Builder::object_of(call[1]);
  if (mirror == nullptr || !jdk::klass.is(*mirror->klass)) return nullptr;
  Class& klass = class_of_mirror(mirror);
  bool is_plain = klass.is_initialized() && !klass.is_abstract() && !jdk::klass.is(klass);
  return is_plain ? &call.ops.allocate(klass) : nullptr;
}

// Only arrays of references; their class must have been made before.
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
  Block* unusual = b.branch({{Condition::kNotEqual}, &usable, &b.constant(0)}, 1 - tunables::kUnusualProbability);
  Node& array = call.ops.allocate_array(klass, Type::kRef, call[1]);
  std::vector<Path> paths{b.leave({&array})};
  b.block = unusual;
  Node* other = call.ops.call_directly(call.callee, call.arguments);
  paths.push_back(b.leave({other}));
  return b.merge(paths)[0];
}

Node* check_index(const IntrinsicCall& call) {
  call.ops.guard({{Condition::kGreaterOrEqual}, &call[1], &call.builder.constant(0)}, Reason::kIntrinsic);
  call.ops.guard({{Condition::kBelow}, &call[0], &call[1]}, Reason::kIntrinsic);
  return &call[0];
}

// The library tells the compiler how a method handle's test has gone; the branch's own profile serves here.
Node* first_argument(const IntrinsicCall& call) { return &call[0]; }

Node* is_compile_constant(const IntrinsicCall& call) { return &call.builder.constant(call[0].is_constant() ? 1 : 0); }

constexpr Intrinsic kIntrinsics[] = {
    {jdk::object, "<init>", "", construct},
    {jdk::object, "getClass", "", get_class},
    {jdk::object, "hashCode", "", hash_code},
    {jdk::system, "identityHashCode", "", hash_code},
    {jdk::thread, "currentThread", "", current_thread},
    {jdk::klass, "isInstance", "", is_instance},
    {jdk::klass, "isAssignableFrom", "", is_assignable_from},
    {jdk::klass, "isArray", "", has_type_other_than<offsetof(Class, element_type), Type::kVoid>},
    {jdk::klass, "isPrimitive", "", has_type_other_than<offsetof(Class, type), Type::kRef>},
    {jdk::reflection, "getClassAccessFlags", "", access_flags},
    {jdk::reflection, "getCallerClass", "", caller_class},
    {jdk::reference, "refersTo0", "", refers_to},
    {jdk::unsafe, "allocateInstance", "", allocate_instance},
    {jdk::reflect_array, "newArray", "", new_array},
    {jdk::preconditions, "checkIndex", "(II", check_index},
    {jdk::string, "checkIndex", "(II", check_index},
    {jdk::method_handle_impl, "profileBoolean", "", first_argument},
    {jdk::method_handle_impl, "isCompileConstant", "", is_compile_constant},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
