// Objects and threads.
#include <mutex>

#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "runtime/code/entry_points.h"
#include "runtime/heap/references.h"
#include "runtime/threads/monitors.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/linker/call_target.h"

namespace demi::jit {
namespace {

// It may rest on the classes that are linked so far.
bool has_no_finalizer(Builder& builder, Node& object) {
  const CallTarget& finalize = finalize_target();
  Stamp known = builder.stamp(object);
  if (known.klass == nullptr || known.klass->is_interface() || known.klass->has_finalizer) return false;
  if (known.is_exact || known.klass->is_final()) return true;
  Method* inherited = known.klass->vtable_methods[finalize.method->vtable_index];
  std::lock_guard lock(hierarchy_lock());
  if (only_implementation(finalize, *known.klass) != inherited) return false;
  builder.compilation.assumptions.push_back({&finalize, known.klass, inherited});
  return true;
}

Node* construct(const IntrinsicCall& call) {
  Builder& b = call.builder;
  if (has_no_finalizer(b, call[0])) return call.done();
  Node& has_finalizer = b.load_from_class(b.load_class(call[0]), Type::kByte, offsetof(Class, has_finalizer));
  Block* finalizable =
      b.branch({{Condition::kEqual}, &has_finalizer, &b.constant(0)}, 1 - tunables::other_class_probability);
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

Node* hash_code(const IntrinsicCall& call) {
  Builder& b = call.builder;
  call.ops.guard({{Condition::kNotEqual}, &call[0], &b.graph().null()}, Reason::kIntrinsic);
  Node& word = b.load(call[0], {Type::kInt, kLockWordOffset});
  Node& tag = b.add(Op::kAnd, Type::kInt, {&word, &b.constant(kLockTagMask)});
  Block* unhashed = b.branch({{Condition::kEqual}, &tag, &b.constant(kHashedTag)}, 1 - tunables::unusual_probability);
  Node& hash = b.add(Op::kUshr, Type::kInt, {&word, &b.constant(kLockTagBits)});
  std::vector<Path> paths{b.leave({&hash})};
  b.block = unhashed;
  Node& made = b.call_native(Op::kCallReader, identity_hash, Type::kInt,
                             std::array{&b.add(Op::kCurrentThread, Type::kLong, {}), &call[0]});
  paths.push_back(b.leave({&made}));
  return b.merge(paths)[0];
}

Node* as_thread(const IntrinsicCall& call, Node& thread) {
  thread.stamp = call.builder.stamp_of_descriptor(*call.callee.holder, jdk::thread.descriptor());
  thread.stamp.is_non_null = true;
  return &thread;
}

// As memory that nothing is known of, it is read again after whatever may move a virtual thread to another carrier.
Node& load_from_thread(Builder& b, int32_t offset) {
  return b.load(b.add(Op::kCurrentThread, Type::kLong, {}), {Type::kRef, offset});
}

// The methods that change it are inlined only into each other.
Node* current_thread(const IntrinsicCall& call) {
  Builder& b = call.builder;
  return as_thread(call, b.compilation.request.method->has(kChangesCurrentThread)
                             ? load_from_thread(b, offsetof(Thread, acting_thread))
                             : b.add(Op::kJavaThread, Type::kRef, {}));
}

Node* current_carrier(const IntrinsicCall& call) {
  return as_thread(call, load_from_thread(call.builder, offsetof(Thread, java_thread)));
}

Access scoped_value_cache() { return {Type::kRef, static_cast<int32_t>(jdk::thread.scoped_value_cache.offset())}; }

Node* get_scoped_values(const IntrinsicCall& call) {
  return &call.builder.load(*current_carrier(call), scoped_value_cache());
}

Node* set_scoped_values(const IntrinsicCall& call) {
  call.builder.store(*current_carrier(call), scoped_value_cache(), call[0]);
  return call.done();
}

Node* do_nothing(const IntrinsicCall& call) { return call.done(); }

// The collector may clear the referent at any safepoint, so it is read as memory that nothing is known of.
Node* refers_to(const IntrinsicCall& call) {
  Node& referent = call.builder.load(call[0], {Type::kRef, static_cast<int32_t>(reference_layout.referent)});
  return &call.builder.truth({{Condition::kEqual}, &referent, &call[1]});
}

// The string keeps its hash in a field, which the code would have to load and test.
Node* hash_of_constant(const IntrinsicCall& call) {
  Object* known = Builder::object_of(call[0]);
  if (known == nullptr || !jdk::string.is(*known->klass)) return nullptr;
  StringView text(known);
  if (text.length > tunables::hashed_constant_chars) return nullptr;
  call.builder.premises.note_text(call[0]);
  uint32_t hash = 0;
  for (int32_t i = 0; i < text.length; ++i) hash = 31 * hash + text[i];
  return &call.builder.constant(static_cast<int32_t>(hash));
}

Node* check_index(const IntrinsicCall& call) {
  call.ops.guard({{Condition::kGreaterOrEqual}, &call[1], &call.builder.graph().constant(call[1].type.lane, 0)},
                 Reason::kIntrinsic);
  call.ops.guard({{Condition::kBelow}, &call[0], &call[1]}, Reason::kIntrinsic);
  return &call[0];
}

// The library tells the compiler how a method handle's test has gone; the branch's own profile serves here.
Node* first_argument(const IntrinsicCall& call) { return &call[0]; }

Node* is_compile_constant(const IntrinsicCall& call) { return &call.builder.constant(call[0].is_constant() ? 1 : 0); }

constexpr Intrinsic kIntrinsics[] = {
    {jdk::object, "<init>", "", construct},
    {jdk::object, "hashCode", "", hash_code},
    {jdk::system, "identityHashCode", "", hash_code},
    {jdk::string, "hashCode", "", hash_of_constant},
    {jdk::thread, "currentThread", "", current_thread},
    {jdk::thread, "currentCarrierThread", "", current_carrier, false, since(21)},
    {jdk::thread, "scopedValueCache", "", get_scoped_values, false, since(21)},
    {jdk::thread, "setScopedValueCache", "", set_scoped_values, false, since(21)},
    {jdk::virtual_thread, "notifyJvmti*", "", do_nothing},
    {jdk::reference, "refersTo0", "", refers_to},
    {jdk::preconditions, "checkIndex", "", check_index},
    {jdk::string, "checkIndex", "(II", check_index},
    {jdk::method_handle_impl, "profileBoolean", "", first_argument},
    {jdk::method_handle_impl, "isCompileConstant", "", is_compile_constant},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
