// Calls: binding them early, or carrying out the plan of a dispatch strategy.
#include <algorithm>
#include <mutex>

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

std::string_view form_of(const DispatchPlan& plan, const CallTarget& target, const Strategy& strategy) {
  if (!plan.tests.empty()) return "guarded";
  if (plan.fallback == DispatchPlan::kCache) return strategy.name();
  if (plan.fallback == DispatchPlan::kLookup) return "lookup";
  return target.binding == Binding::kVtable ? "vtable" : "interface";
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

Node* Parser::call_virtual(const CallTarget& target, Arguments arguments, bool has_profile) {
  const Strategy& strategy = strategy_at(method_, instruction_.bci, b_.compilation.options);
  std::string reason;
  if (Method* bound = bind_early(target, *arguments[0], strategy, reason)) {
    report(EventKind::kDispatched, "direct", reason);
    count_site(arguments[0], Outcome::kUntested);
    return call_known(*bound, arguments);
  }
  CallSite site = describe_site(target, *arguments[0], has_profile);
  DispatchPlan plan = strategy.plan(site, b_.compilation.options);
  std::vector<const Class*> tested;
  for (const CallSite::Receiver& test : plan.tests) tested.push_back(test.klass);
  bool is_proved = tested.size() == 1 && tested[0] == site.exact_class;
  report(EventKind::kDispatched, is_proved ? "direct" : form_of(plan, target, strategy), plan.reason,
         std::move(tested));
  if (is_proved) count_site(arguments[0], Outcome::kUntested);
  return call_by_plan(plan, target, arguments, strategy);
}

Method* Parser::bind_early(const CallTarget& target, Node& receiver, const Strategy& strategy, std::string& reason) {
  Devirtualize mode = b_.compilation.options.devirtualize;
  if (mode == Devirtualize::kNone) return nullptr;
  Class* known = b_.stamp(receiver).klass;
  if (known == nullptr || !known->is_subtype_of(*target.named)) known = target.named;
  // An interface has no vtable, though Object's methods may be called on it.
  Class& receivers = target.binding == Binding::kVtable && known->is_interface() ? *target.method->holder : *known;
  if (target.binding == Binding::kVtable) {
    Method& inherited = *receivers.vtable_methods[target.method->vtable_index];
    reason = "the method is final";
    if (inherited.is_final()) return &inherited;
  }
  if (receivers.is_final() && !receivers.is_array() && receivers.state >= ClassState::kLinked) {
    reason = "the class is final";
    return search_method(target, receivers);
  }
  // An interface would need a test all the same, and the profile can do better with one.
  if (mode != Devirtualize::kHierarchy ||
      (strategy.follows_profile() && (receivers.is_interface() || b_.stamp(receiver).is_exact)))
    return nullptr;
  std::unique_lock lock(hierarchy_lock());
  Method* only = only_implementation(target, receivers);
  lock.unlock();
  if (only == nullptr) return nullptr;
  if (receivers.is_interface())
    guard({{Condition::kInstance}, &receiver, &b_.graph().constant(receivers)}, Reason::kLinkage);
  b_.compilation.assumptions.push_back({&target, &receivers, only});
  reason = only->java_name() + " is the only implementation that is loaded";
  return only;
}

CallSite Parser::describe_site(const CallTarget& target, Node& receiver, bool has_profile) {
  Stamp known = b_.stamp(receiver);
  auto selected_by = [&](Class& klass) -> Method* {
    bool can_come = klass.is_subtype_of(*target.named) && (known.klass == nullptr || klass.is_subtype_of(*known.klass));
    return can_come && klass.state >= ClassState::kLinked ? search_method(target, klass) : nullptr;
  };
  Class* exact = known.is_exact && selected_by(*known.klass) != nullptr ? known.klass.get() : nullptr;
  CallSite site{target, b_.compilation.request.tier, exact, {}, b_.block->frequency, class_guess().has_value()};
  if (Class* probable = b_.probable_class(receiver); probable != nullptr && selected_by(*probable) != nullptr) {
    site.receivers.push_back({probable, selected_by(*probable), 1});
    site.may_speculate = !has_failed(Reason::kClass);
    return site;
  }
  TypeProfile seen = has_profile ? type_counts() : TypeProfile{};
  double total = seen.others;
  for (const TypeProfile::Row& row : seen.rows) {
    Method* selected = row.klass == nullptr ? nullptr : selected_by(*row.klass);
    if (selected == nullptr) continue;
    total += site.receivers.emplace_back(CallSite::Receiver{row.klass, selected, row.count + 1.0}).share;
  }
  for (CallSite::Receiver& each : site.receivers) each.share /= total;
  std::ranges::stable_sort(site.receivers, std::greater<>(), &CallSite::Receiver::share);
  return site;
}

// Classes that select one method share one copy of it and, where it has a vtable slot, one test.
Node* Parser::call_by_plan(const DispatchPlan& plan, const CallTarget& target, Arguments arguments,
                           const Strategy& strategy) {
  bool was_counted = is_counted_;
  std::vector<CallSite::Receiver> untested = plan.tests;
  std::vector<Path> results;
  double remaining = 1;
  while (!untested.empty() && b_.block != nullptr) {
    Method& selected = *untested[0].selected;
    auto others = std::stable_partition(untested.begin(), untested.end(),
                                        [&](const auto& each) { return each.selected == &selected; });
    Node& klass = b_.load_class(*arguments[0]);
    std::vector<std::pair<Comparison, double>> tests;
    for (auto each = untested.begin(); each != others; ++each) {
      tests.push_back({{{Condition::kEqual}, &klass, &b_.graph().constant(*each->klass)}, each->share});
    }
    if (tests.size() > 1 && target.binding == Binding::kVtable) {
      Node& methods = b_.load_from_class(klass, Type::kLong, offsetof(Class, vtable_methods));
      Node& found = b_.load(
          methods, {Type::kInt, static_cast<int32_t>(target.method->vtable_index * sizeof(Low<Method>)), kImmutable});
      tests[0].first = {{Condition::kEqual}, &found, &b_.graph().constant(Type::kInt, low_address(&selected))};
      for (; tests.size() > 1; tests.pop_back()) tests[0].second += tests.back().second;
    }
    untested.erase(untested.begin(), others);

    std::vector<Path> passed;
    for (size_t i = 0; i < tests.size() && b_.block != nullptr; ++i) {
      auto [test, share] = tests[i];
      bool is_last = untested.empty() && i + 1 == tests.size() && plan.fallback == DispatchPlan::kDeoptimize;
      if (is_last) guard(test, class_guess().value_or(Reason::kClassAgain));
      Block* failed = is_last ? nullptr : b_.branch(test, std::min(share / remaining, 0.999));
      passed.push_back(b_.leave({}));
      b_.block = failed;
      remaining = std::max(remaining - share, 1e-9);
    }
    Block* rest = b_.block;
    b_.merge(passed);
    if (b_.block != nullptr) {
      if (wants_checkpoint()) b_.effect(Op::kCheckpoint, {}, state_before());
      is_counted_ = was_counted;
      count_site(arguments[0], Outcome::kHit);
      Node* result = call_known(selected, arguments);
      results.push_back(b_.leave({result}));
    }
    b_.block = rest;
    b_.method = &method_;
    b_.bci = instruction_.bci;
  }
  if (b_.block != nullptr) {
    if (!plan.tests.empty() && wants_checkpoint()) b_.effect(Op::kCheckpoint, {}, state_before());
    is_counted_ = was_counted;
    Node* result = call_fallback(plan, target, arguments, strategy);
    results.push_back(b_.leave({result}));
  }
  std::vector<Node*> merged = b_.merge(results);
  return merged.empty() ? nullptr : merged[0];
}

Node* Parser::call_fallback(const DispatchPlan& plan, const CallTarget& target, Arguments arguments,
                            const Strategy& strategy) {
  CallInfo info{plan.fallback == DispatchPlan::kLookup ? CallForm::kLookup : CallForm::kTable, nullptr, &target};
  if (plan.fallback == DispatchPlan::kCache) {
    info.form = CallForm::kCache;
    info.cache = new_record<InlineCache>(strategy, target, method_, instruction_.bci, b_.compilation.id);
  }
  count_site(arguments[0], plan.tests.empty() ? Outcome::kUntested : Outcome::kMiss, info.cache);
  return emit_call(info, *target.method, arguments,
                   info.form == CallForm::kTable ? &b_.load_class(*arguments[0]) : nullptr);
}

// With a constant method handle or MemberName, the call goes straight to its target.
Node* Parser::call_linker(Method& linker, Arguments arguments) {
  bool is_basic = linker.linker == Linker::kInvokeBasic;
  Node& operand = *(is_basic ? arguments.front() : arguments.back());
  Arguments passed = is_basic ? arguments : arguments.first(arguments.size() - 1);
  bool is_dispatched = linker.linker == Linker::kToVirtual || linker.linker == Linker::kToInterface;
  if (linker.linker != Linker::kToStatic) check_not_null(*arguments[0]);
  if (Object* known = Builder::object_of(operand)) {
    if (!is_dispatched) return call_known(is_basic ? basic_target(known) : member_target(known), passed);
    const auto& target = *new_record<CallTarget>(member_dispatch(known));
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
