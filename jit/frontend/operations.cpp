#include "jit/frontend/operations.h"

#include <mutex>

#include "runtime/base/tunables.h"
#include "runtime/code/entry_points.h"
#include "runtime/records/names.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

KnownClass& exception_of(Reason reason) {
  switch (reason) {
    case Reason::kNull: return jdk::null_pointer_exception;
    case Reason::kBounds: return jdk::array_index_out_of_bounds_exception;
    case Reason::kCast: return jdk::class_cast_exception;
    case Reason::kArrayStore: return jdk::array_store_exception;
    case Reason::kZeroDivisor: return jdk::arithmetic_exception;
    default: DEMI_CHECK(reason == Reason::kNegativeSize); return jdk::negative_array_size_exception;
  }
}

void emit_here(const Operations& ops, Event event) {
  if (ops.builder.compilation.is_rehearsal) return;
  event.method = &ops.frame.method;
  event.bci = ops.frame.bci();
  event.compilation = ops.builder.compilation.id;
  size_t depth = 0;
  for (const Frame* caller = ops.frame.caller; caller != nullptr; caller = caller->caller) ++depth;
  event.callers.resize(depth);
  for (const Frame* caller = ops.frame.caller; caller != nullptr; caller = caller->caller)
    event.callers[--depth] = {&caller->method, caller->bci()};
  emit(std::move(event));
}

}  // namespace

void Operations::guard(Comparison comparison, Reason reason) {
  if (builder.decide(comparison) != true) builder.add_guard(comparison, reason, frame.state_before());
}

void Operations::exit_unless(const Comparison& comparison, Reason reason) {
  Block* failed = builder.branch(comparison, 1 - tunables::never_probability);
  Block* passed = std::exchange(builder.block, failed);
  if (failed != nullptr) deoptimize(reason);
  builder.block = passed;
}

// An exception that nobody looks at is dead code, and so is not even made.
void Operations::check(const Comparison& comparison, Reason reason) {
  // What a call has thrown, or an access to an array, is seldom due to a null here.
  bool has_failed = frame.has_thrown() && (reason != Reason::kNull || frame.has_failed(Reason::kNull));
  Comparison simplest = comparison;
  if (!has_failed || builder.decide(simplest) == true) return guard(comparison, reason);
  // The rest of the instruction is built even if the check is sure to fail.
  Block* failed = &builder.fork(simplest, 1 - tunables::exception_probability);
  Block* passed = std::exchange(builder.block, failed);
  auto operand = [&](Node* value) {
    if (reason == Reason::kNull || reason == Reason::kZeroDivisor) return &builder.constant(0);
    return value->type == Type::kRef ? &builder.load_class(*value) : value;
  };
  Node& exception =
      builder.make(Op::kNewException, Type::kRef, {operand(comparison.left), operand(comparison.right)}, reason);
  exception.stamp = Stamp::exactly(exception_of(reason).get());
  exception.state = frame.state_before();
  flow.throw_exception(builder.add(exception));
  builder.block = passed;
}

void Operations::check_not_null(Node& object) {
  check({{Condition::kNotEqual}, &object, &builder.graph().null()}, Reason::kNull);
}

// Hot code in a class's own initializer goes on, and so does this code once the class is ready.
void Operations::ensure_initialized(Class& klass) {
  if (builder.is_initialized(klass)) return;
  Node& record = builder.graph().constant(klass);
  Node& state = builder.load(record, {Type::kByte, offsetof(Class, state)});
  Node& initializer = builder.load(record, {Type::kLong, offsetof(Class, initializing_thread)});
  Node& is_ready =
      builder.truth({{Condition::kEqual}, &state, &builder.constant(static_cast<int32_t>(ClassState::kInitialized))});
  Node& is_ours = builder.truth({{Condition::kEqual}, &initializer, &builder.add(Op::kCurrentThread, Type::kLong, {})});
  guard({{Condition::kNotEqual}, &builder.add(Op::kOr, Type::kInt, {&is_ready, &is_ours}), &builder.constant(0)},
        Reason::kUninitialized);
  builder.effect(Op::kFence, {}, nullptr);
}

Node& Operations::allocate(Class& klass) {
  builder.premises.of(klass);
  Node& object = builder.make(Op::kNew, Type::kRef);
  object.stamp = Stamp::exactly(klass);
  object.state = frame.state_before();
  builder.has_allocated = true;
  return builder.add(object);
}

Node& Operations::allocate_array(Node& array_class, Type element, Node& length) {
  guard({{Condition::kGreaterOrEqual}, &length, &builder.constant(0)}, Reason::kAllocation);
  Node& array = builder.make(Op::kNewArray, Type::kRef, {&array_class, &length}, StoredType{element});
  array.stamp = array_class.is_constant() ? Stamp::exactly(array_class.as_class()) : Stamp{.is_non_null = true};
  array.state = frame.state_before();
  builder.has_allocated = true;
  return builder.add(array);
}

Node* Operations::emit_call(CallInfo info, const Method& signature, Arguments arguments, Node* extra) {
  if (info.form == CallForm::kEntry) {
    builder.premises.note_entry(*info.method);
    std::lock_guard lock(hierarchy_lock());
    entry_of(*info.method);
  }
  if (info.method != nullptr) builder.premises.of(*info.method);
  info.intercepts_exceptions = flow.intercepts_exceptions();
  std::vector<Node*> inputs(arguments.begin(), arguments.end());
  if (extra != nullptr) inputs.push_back(extra);
  builder.origin = frame.origin();
  Node& call = builder.make(Op::kCall, stack_type(signature.result_type), {}, &builder.graph().make<CallInfo>(info));
  call.inputs = builder.graph().keep<Node*>(inputs);
  call.state = frame.state_awaiting();
  if (call.type == Type::kRef)
    call.stamp = builder.stamp_of_descriptor(*signature.holder, result_descriptor(signature.descriptor));
  builder.add(call);
  if (info.intercepts_exceptions && frame.has_thrown()) {
    builder.effect(Op::kMayThrow, {}, nullptr);
    Block& returned = builder.new_successor(1);
    builder.block = &builder.new_successor(tunables::exception_probability);
    Node& exception = builder.make(Op::kCaught, Type::kRef);
    exception.stamp.is_non_null = true;
    flow.throw_exception(builder.add(exception));
    builder.block = &returned;
  }
  return call.type == Type::kVoid ? nullptr : &call;
}

Node* Operations::call_directly(Method& callee, Arguments arguments) {
  bool is_native = callee.is_native() && callee.linker == Linker::kNone;
  if (!is_native || !builder.compilation.options.is_enabled(kIntrinsicsPart))
    return emit_call({CallForm::kDirect, &callee}, callee, arguments);
  std::vector<Node*> slots;
  for (Node* argument : arguments) {
    slots.push_back(argument);
    if (slot_count(argument->type) == 2) slots.push_back(&builder.constant(0));
  }
  return emit_call({CallForm::kNative, &callee}, callee, slots);
}

void Operations::record_type(Node& object) {
  if (!builder.compilation.is_full())
    builder.effect(Op::kRecordType, {&object}, nullptr, &frame.profile.types(frame.bci()));
}

TypeProfile Operations::type_counts() const {
  TypeProfile counts = frame.profile.types(frame.bci());
  if (counts.rows[0].klass == nullptr && counts.nulls == 0) counts = MethodProfile::of(frame.method).types(frame.bci());
  for (const TypeProfile::Row& row : counts.rows) {
    if (row.klass != nullptr) builder.rely_on(*row.klass);
  }
  return counts;
}

void Operations::report(EventKind kind, std::string_view choice, std::string reason,
                        std::vector<const Class*> classes) const {
  if (is_wanted(kind))
    emit_here(*this, {.kind = kind, .choice = choice, .classes = std::move(classes), .reason = std::move(reason)});
}

void Operations::report_callee(EventKind kind, const Method& callee, std::string_view choice,
                               std::string_view obstacle) const {
  if (!is_wanted(kind)) return;
  emit_here(*this, {.kind = kind, .choice = choice, .reason = std::string(obstacle), .callee = &callee});
}

}  // namespace demi::jit
