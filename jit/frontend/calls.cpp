#include "jit/frontend/calls.h"

#include <algorithm>

#include "jit/frontend/builder_chains.h"
#include "jit/frontend/commands.h"
#include "jit/frontend/inlining.h"
#include "jit/frontend/instructions.h"
#include "jit/frontend/intrinsics.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

void count_compiled_call(SiteCounts& site, uint32_t klass, Outcome outcome, const InlineCache* cache) {
  const Class* receiver = at_address<Class>(klass);
  if (cache != nullptr) outcome = cache->expected_outcome(*receiver).value_or(outcome);
  count_call(site, receiver, outcome);
}

// The library picks a linker by tests that need not all have folded, so a path that cannot run may pair it with a
// target of another shape.
bool fits(const Method& target, const Method& linker, Arguments arguments) {
  bool agrees = linker.result_type == Type::kVoid || stack_type(linker.result_type) == stack_type(target.result_type);
  return agrees && std::ranges::equal(argument_types(target), arguments, {}, {},
                                      [](const Node* each) { return each->type.lane; });
}

// What an accessor has always called here, by the profile of its witnesses.
Method* only_reflected_target(const Operations& ops) {
  if (!ops.builder.compilation.is_full() || ops.frame.has_failed(Reason::kClass)) return nullptr;
  TypeProfile seen = ops.type_counts();
  Class* klass = seen.rows[0].klass;
  bool is_alone = klass != nullptr && seen.rows[1].klass == nullptr && seen.others == 0;
  return is_alone && klass->is_hidden ? &klass->methods[0] : nullptr;
}

}  // namespace

void parse_invoke(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  const CallTarget* target = resolved_call(frame.method, frame.bci());
  if (target == nullptr) return ops.deoptimize(Reason::kUnresolved);
  b.premises.note_call(frame.method, frame.bci(), *target);
  Method& callee = *target->method;
  Opcode opcode = frame.instruction().opcode;
  std::vector<Node*> arguments;
  std::ranges::copy_if(frame.pop_slots(callee.argument_slots - (target->appendix != nullptr ? 1 : 0)),
                       std::back_inserter(arguments), [](Node* slot) { return slot != nullptr; });
  if (target->appendix != nullptr)
    b.premises.note_appendix(*target, *arguments.emplace_back(&b.constant(target->appendix->get())));

  bool has_receiver = opcode != Opcode::kInvokestatic && opcode != Opcode::kInvokedynamic;
  if (opcode == Opcode::kInvokestatic) ops.ensure_initialized(*callee.holder);
  if (has_receiver) ops.check_not_null(*arguments[0]);
  if (Class* required = target->receiver_check)
    ops.guard({{Condition::kInstance}, arguments[0], &b.graph().constant(*required)}, Reason::kLinkage);

  if (parse_chained_call(ops, callee, arguments)) return;
  Node* result = CallPlanner(ops).call(*target, arguments, has_receiver);
  if (b.block != nullptr && callee.result_type != Type::kVoid) frame.push(*result);
}

Node* CallPlanner::call(const CallTarget& target, Arguments arguments, bool has_receiver) {
  if (target.binding != Binding::kDirect) {
    ops_.record_type(*arguments[0]);
    return call_virtual(target, arguments, true);
  }
  Method& callee = *target.method;
  count_site(has_receiver ? arguments[0] : nullptr, Outcome::kUntested);
  bool is_slotless = has_receiver && frame_.instruction().opcode != Opcode::kInvokespecial && !callee.is_static() &&
                     callee.linker == Linker::kNone;
  bool is_bound = !is_slotless || b_.compilation.options.devirtualize != Devirtualize::kNone;
  if (is_slotless) {
    ops_.report(EventKind::kDispatched, is_bound ? "direct" : "entry",
                callee.is_private() ? "the method is private" : "the method is final");
  }
  return is_bound ? call_known(callee, arguments) : ops_.emit_call({CallForm::kEntry, &callee}, callee, arguments);
}

Node* CallPlanner::call_known(Method& callee, Arguments arguments) {
  b_.origin = frame_.origin();
  b_.rely_on(*callee.holder);
  if (jdk::scoped_memory_access.is(*callee.holder)) b_.compilation.belongings.checks_scopes = true;
  if (callee.linker != Linker::kNone) return call_linker(callee, arguments);
  if (callee.successor != nullptr) {
    std::optional<Node*> result = try_inlining(ops_, callee.latest(), arguments);
    return result ? *result : ops_.call_directly(callee, arguments);
  }
  if (Node* result = expand_intrinsic(ops_, callee, arguments)) {
    b_.compilation.belongings.read_bytecode_of(*callee.holder);
    ops_.report_callee(EventKind::kIntrinsic, callee, {});
    return callee.result_type == Type::kVoid ? nullptr : result;
  }
  if (is_leaf_builtin(callee)) {
    b_.compilation.belongings.read_bytecode_of(*callee.holder);
    return call_leaf_builtin(b_, callee, arguments);
  }
  if (is_blackhole(b_.compilation.options, callee)) {
    for (Node* argument : arguments) b_.effect(Op::kConsume, {argument}, nullptr);
    ops_.report_callee(EventKind::kIntrinsic, callee, "blackhole");
    return nullptr;
  }
  std::optional<Node*> result = try_inlining(ops_, callee, arguments);
  if (result && b_.block != nullptr) note_boxing(b_, callee, arguments, *result);
  return result ? *result : ops_.call_directly(callee, arguments);
}

// With a constant method handle or MemberName, the call goes straight to its target.
Node* CallPlanner::call_linker(Method& linker, Arguments arguments) {
  bool is_basic = linker.linker == Linker::kInvokeBasic;
  Node& operand = *(is_basic ? arguments.front() : arguments.back());
  Arguments passed = is_basic ? arguments : arguments.first(arguments.size() - 1);
  bool is_dispatched = linker.linker == Linker::kToVirtual || linker.linker == Linker::kToInterface;
  if (linker.linker != Linker::kToStatic) ops_.check_not_null(*arguments[0]);
  // The member of a handle is that of its form.
  auto member_by = [&](auto read) -> Node& {
    return is_basic ? read(read(operand, jdk::method_handle.form), jdk::lambda_form.vmentry) : operand;
  };
  if (Builder::object_of(operand) != nullptr) {
    Node& member =
        member_by([&](Node& base, auto& field) -> Node& { return b_.constant_in(base, field.offset(), Type::kRef); });
    Method& method = member_target(Builder::object_of(member));
    b_.premises.note_method_in(member, jdk::member_name.vmtarget.offset(), method);
    if (fits(method, linker, passed)) {
      if (!is_dispatched) return call_known(method, passed);
      b_.premises.abandon();
      const auto& target = b_.compilation.belongings.targets.emplace_front(member_dispatch(Builder::object_of(member)));
      b_.rely_on(target.selector != nullptr ? *target.selector->named : *target.named);
      if (target.binding != Binding::kDirect) return call_virtual(target, passed, false);
    }
  }
  if (is_dispatched) return ops_.call_directly(linker, arguments);
  auto load = [&](Node& base, KnownFieldBase& field, Type type = Type::kRef) -> Node& {
    b_.premises.of(field.holder().get());
    return b_.load(base, {type, static_cast<int32_t>(field.offset())});
  };
  Node& member = member_by(load);
  Node* callee = &load(member, jdk::member_name.vmtarget, Type::kInt);
  if (is_basic && is_accessor(*frame_.method.holder)) {
    ops_.record_type(load(member, jdk::member_name.type));
    if (Method* usual = only_reflected_target(ops_); usual != nullptr && fits(*usual, linker, passed)) {
      ops_.guard({{Condition::kEqual}, callee, &b_.record_of(*usual)}, Reason::kClass);
      return call_known(*usual, passed);
    }
  }
  return ops_.emit_call({CallForm::kComputed}, linker, passed, callee);
}

void CallPlanner::count_site(Node* receiver, Outcome outcome, InlineCache* cache) {
  if (!counting_sites || b_.compilation.is_rehearsal || frame_.is_counted()) return;
  frame_.set_counted(true);
  SiteCounts& counts = site_counts(frame_.method, frame_.bci());
  if (cache != nullptr) cache->count_in(counts);
  std::array arguments{&b_.address(&counts), receiver != nullptr ? &b_.load_class(*receiver) : &b_.constant(0),
                       &b_.constant(static_cast<int32_t>(outcome)), &b_.address(cache)};
  b_.call_native(Op::kCallWriter, count_compiled_call, Type::kVoid, arguments);
}

}  // namespace demi::jit
