// The invoke instructions, the linkers of method handles, and the Call node that they may end in.
#include <algorithm>
#include <mutex>

#include "jit/backend/registers.h"
#include "jit/frontend/parser.h"
#include "jit/tunables.h"
#include "runtime/code/entry_points.h"
#include "runtime/records/names.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"

namespace demi::jit {
namespace {

void count_compiled_call(SiteCounts& site, uint32_t klass, Outcome outcome, const InlineCache* cache) {
  const Class* receiver = at_address<Class>(klass);
  if (cache != nullptr && !cache->is_table()) outcome = cache->holds(*receiver) ? Outcome::kHit : Outcome::kMiss;
  count_call(site, receiver, outcome);
}

// The library picks a linker by tests that need not all have folded, so a path that cannot run may pair it with a
// target of another shape.
bool fits(const Method& target, const Method& linker, Arguments arguments) {
  size_t count = 0;
  bool agrees = linker.result_type == Type::kVoid || stack_type(linker.result_type) == stack_type(target.result_type);
  for_each_argument(target, [&](Type type, int /*slot*/, Location /*place*/) {
    agrees &= count < arguments.size() && arguments[count]->type == stack_type(type);
    ++count;
  });
  return agrees && count == arguments.size();
}

}  // namespace

void Parser::parse_invoke() {
  const CallTarget* target = resolved_call(method_, instruction_.bci);
  if (target == nullptr) return deoptimize(Reason::kUnresolved, state_before());
  Method& callee = *target->method;
  Opcode opcode = instruction_.opcode;
  top_ -= callee.argument_slots - (target->appendix != nullptr ? 1 : 0);
  std::vector<Node*> arguments;
  std::copy_if(slots_.data() + top_, slots_.data() + top_before_, std::back_inserter(arguments),
               [](Node* slot) { return slot != nullptr; });
  if (target->appendix != nullptr) arguments.push_back(&b_.constant(target->appendix->get()));

  bool has_receiver = opcode != Opcode::kInvokestatic && opcode != Opcode::kInvokedynamic;
  if (opcode == Opcode::kInvokestatic) ensure_initialized(*callee.holder);
  if (has_receiver) check_not_null(*arguments[0]);
  if (Class* required = target->receiver_check)
    guard({{Condition::kInstance}, arguments[0], &b_.graph().constant(*required)}, Reason::kLinkage);

  is_counted_ = false;
  Node* result = nullptr;
  if (target->binding != Binding::kDirect) {
    record_type(*arguments[0]);
    result = call_virtual(*target, arguments, true);
  } else {
    count_site(has_receiver ? arguments[0] : nullptr, Outcome::kUntested);
    bool is_slotless =
        has_receiver && opcode != Opcode::kInvokespecial && !callee.is_static() && callee.linker == Linker::kNone;
    bool is_bound = !is_slotless || b_.compilation.options.devirtualize != Devirtualize::kNone;
    if (is_slotless)
      report(EventKind::kDispatched, is_bound ? "direct" : "entry",
             callee.is_private() ? "the method is private" : "the method is final");
    result = is_bound ? call_known(callee, arguments) : emit_call({CallForm::kEntry, &callee}, callee, arguments);
  }
  if (b_.block != nullptr && callee.result_type != Type::kVoid) push(*result);
}

// With a constant method handle or MemberName, the call goes straight to its target.
Node* Parser::call_linker(Method& linker, Arguments arguments) {
  bool is_basic = linker.linker == Linker::kInvokeBasic;
  Node& operand = *(is_basic ? arguments.front() : arguments.back());
  Arguments passed = is_basic ? arguments : arguments.first(arguments.size() - 1);
  bool is_dispatched = linker.linker == Linker::kToVirtual || linker.linker == Linker::kToInterface;
  if (linker.linker != Linker::kToStatic) check_not_null(*arguments[0]);
  Object* known = Builder::object_of(operand);
  Method* method = known == nullptr ? nullptr : is_basic ? &basic_target(known) : &member_target(known);
  if (method != nullptr && fits(*method, linker, passed)) {
    if (!is_dispatched) return call_known(*method, passed);
    const auto& target = b_.compilation.belongings.targets.emplace_front(member_dispatch(known));
    b_.rely_on(target.selector != nullptr ? *target.selector->named : *target.named);
    if (target.binding != Binding::kDirect) return call_virtual(target, passed, false);
  }
  if (is_dispatched) return call_directly(linker, arguments);
  auto load = [&](Node& base, Type type, KnownFieldBase& field) {
    return &b_.load(base, {type, static_cast<int32_t>(field.offset())});
  };
  Node* member = is_basic ? load(*load(operand, Type::kRef, handle_form), Type::kRef, form_entry) : &operand;
  return emit_call({CallForm::kComputed}, linker, passed, load(*member, Type::kInt, member_vmtarget));
}

Node* Parser::call_directly(Method& callee, Arguments arguments) {
  return emit_call({CallForm::kDirect, &callee}, callee, arguments);
}

Node* Parser::emit_call(CallInfo info, const Method& signature, Arguments arguments, Node* extra) {
  if (info.form == CallForm::kEntry) {
    std::lock_guard lock(hierarchy_lock());
    entry_of(*info.method);
  }
  info.intercepts_exceptions = intercepts_exceptions();
  std::vector<Node*> inputs(arguments.begin(), arguments.end());
  if (extra != nullptr) inputs.push_back(extra);
  b_.method = &method_;
  b_.bci = instruction_.bci;
  Node& call = b_.make(Op::kCall, stack_type(signature.result_type));
  call.inputs = b_.graph().keep<Node*>(inputs);
  call.call = &b_.graph().make(info);
  call.state = state_awaiting();
  if (call.type == Type::kRef)
    call.stamp = stamp_of_descriptor(*signature.holder, result_descriptor(signature.descriptor));
  b_.add(call);
  if (info.intercepts_exceptions && (MethodProfile::of(method_).marks(instruction_.bci) & MethodProfile::kThrew) != 0) {
    b_.effect(Op::kMayThrow, {}, nullptr);
    Block& returned = b_.new_successor(1);
    b_.block = &b_.new_successor(tunables::kExceptionProbability);
    Node& exception = b_.make(Op::kCaught, Type::kRef);
    exception.stamp.is_non_null = true;
    throw_exception(b_.add(exception));
    b_.block = &returned;
  }
  return call.type == Type::kVoid ? nullptr : &call;
}

void Parser::count_site(Node* receiver, Outcome outcome, const InlineCache* cache) {
  if (!counting_sites || std::exchange(is_counted_, true)) return;
  std::array arguments{&b_.address(&site_counts(method_, instruction_.bci)),
                       receiver != nullptr ? &b_.load_class(*receiver) : &b_.constant(0),
                       &b_.constant(static_cast<int32_t>(outcome)), &b_.address(cache)};
  b_.call_native(Op::kCallWriter, count_compiled_call, Type::kVoid, arguments);
}

void Parser::report(EventKind kind, std::string_view choice, std::string reason,
                    std::vector<const Class*> classes) const {
  if (is_wanted(kind))
    emit({kind, &method_, instruction_.bci, b_.compilation.id, choice, std::move(classes), std::move(reason)});
}

}  // namespace demi::jit
