// Calls that depend on their receiver: binding them early, or carrying out the plan of a dispatch strategy.
#include <algorithm>
#include <mutex>

#include "jit/dispatch/receiver_watch.h"
#include "jit/frontend/calls.h"
#include "runtime/base/tunables.h"
#include "runtime/code/entry_points.h"

namespace demi::jit {
namespace {

std::string_view form_of(const DispatchPlan& plan, const CallTarget& target, const Strategy& strategy) {
  if (!plan.tests.empty()) return "guarded";
  if (plan.fallback == DispatchPlan::kCache) return strategy.name();
  if (plan.fallback == DispatchPlan::kLookup) return "lookup";
  return target.binding == Binding::kVtable ? "vtable" : "interface";
}

void show_receiver(ReceiverWatch& watch, uint32_t klass) { watch.see(*at_address<Class>(klass)); }

struct ClassTest {
  Comparison comparison;
  double share;
};

// The nearest class that the receivers extend, if all its subclasses that are loaded select their method. That is
// assumed.
Class* family_of(Compilation& compilation, const CallTarget& target, std::span<const CallSite::Receiver> receivers) {
  Stamp common = Stamp::exactly(*receivers[0].klass);
  for (const CallSite::Receiver& receiver : receivers) common = either(common, Stamp::exactly(*receiver.klass));
  Class* family = common.klass;
  if (compilation.options.devirtualize != Devirtualize::kHierarchy || family == nullptr || family->is_array() ||
      !family->is_subtype_of(*target.named)) {
    return nullptr;
  }
  std::lock_guard lock(hierarchy_lock());
  if (only_implementation(target, *family) != receivers[0].selected) return nullptr;
  compilation.assumptions.push_back({&target, family, receivers[0].selected});
  return family;
}

// The tests for receivers that all select one method: one for each, or one for all if they are a family or the method
// has a vtable slot.
std::vector<ClassTest> tests_for(Builder& builder, Node& object, const CallTarget& target,
                                 std::span<const CallSite::Receiver> receivers) {
  Node& klass = builder.load_class(object);
  std::vector<ClassTest> tests;
  double total = 0;
  for (const CallSite::Receiver& receiver : receivers) {
    tests.push_back({{{Condition::kEqual}, &klass, &builder.graph().constant(*receiver.klass)}, receiver.share});
    total += receiver.share;
  }
  if (tests.size() == 1) return tests;
  if (const Class* family = family_of(builder.compilation, target, receivers)) {
    return {{{{Condition::kInstance}, &object, &builder.graph().constant(*family)}, total}};
  }
  if (target.binding != Binding::kVtable) return tests;
  auto slot = static_cast<int32_t>(target.method->vtable_index * sizeof(Low<Method>));
  Node& methods = builder.load_from_class(klass, Type::kLong, offsetof(Class, vtable_methods));
  Node& found = builder.load(methods, {Type::kInt, slot, kImmutable});
  return {{{{Condition::kEqual}, &found, &builder.record_of(*receivers[0].selected)}, total}};
}

}  // namespace

Node* CallPlanner::call_virtual(const CallTarget& target, Arguments arguments, bool has_profile) {
  const Strategy& strategy = strategy_at(frame_.method, frame_.bci(), b_.compilation.options);
  std::string reason;
  if (Method* bound = bind_early(target, *arguments[0], strategy, reason)) {
    ops_.report(EventKind::kDispatched, "direct", reason);
    count_site(arguments[0], Outcome::kUntested);
    return call_known(*bound, arguments);
  }
  CallSite site = describe_site(target, *arguments[0], has_profile);
  DispatchPlan plan = strategy.plan(site, b_.compilation.options);
  std::vector<const Class*> tested;
  for (const CallSite::Receiver& test : plan.tests) tested.push_back(test.klass);
  bool is_proved = tested.size() == 1 && tested[0] == site.exact_class;
  ops_.report(EventKind::kDispatched, is_proved ? "direct" : form_of(plan, target, strategy), plan.reason,
              std::move(tested));
  if (is_proved) count_site(arguments[0], Outcome::kUntested);
  if (receiver_watch_at != nullptr && has_profile) watch_receiver(target, *arguments[0]);
  return call_by_plan(plan, target, arguments, strategy);
}

void CallPlanner::watch_receiver(const CallTarget& target, Node& receiver) {
  std::array arguments{&b_.address(&receiver_watch_at(frame_.method, frame_.bci(), target)), &b_.load_class(receiver)};
  b_.call_native(Op::kCallWriter, show_receiver, Type::kVoid, arguments);
}

Method* CallPlanner::bind_early(const CallTarget& target, Node& receiver, const Strategy& strategy,
                                std::string& reason) {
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
    ops_.guard({{Condition::kInstance}, &receiver, &b_.graph().constant(receivers)}, Reason::kLinkage);
  b_.compilation.assumptions.push_back({&target, &receivers, only});
  reason = only->java_name() + " is the only implementation that is loaded";
  return only;
}

CallSite CallPlanner::describe_site(const CallTarget& target, Node& receiver, bool has_profile) {
  Stamp known = b_.stamp(receiver);
  auto selected_by = [&](Class& klass) -> Method* {
    bool can_come = klass.is_subtype_of(*target.named) && (known.klass == nullptr || klass.is_subtype_of(*known.klass));
    return can_come && klass.state >= ClassState::kLinked ? search_method(target, klass) : nullptr;
  };
  Class* exact = known.is_exact && selected_by(*known.klass) != nullptr ? known.klass.get() : nullptr;
  CallSite site{target, b_.compilation.request.tier, exact, {}, b_.block->frequency, frame_.class_guess().has_value()};
  if (Class* probable = b_.probable_class(receiver); probable != nullptr && selected_by(*probable) != nullptr) {
    site.receivers.push_back({probable, selected_by(*probable), 1});
    site.may_speculate = !frame_.has_failed(Reason::kClass);
    return site;
  }
  TypeProfile seen = has_profile ? ops_.type_counts() : TypeProfile{};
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

// Classes that select one method share one copy of it.
Node* CallPlanner::call_by_plan(const DispatchPlan& plan, const CallTarget& target, Arguments arguments,
                                const Strategy& strategy) {
  std::vector<Path> results;
  // Each arm makes the call in its own way, and leaves the builder in the block `next`.
  auto add_arm = [&, was_counted = frame_.is_counted()](Block* next, auto call) {
    if (b_.block != nullptr) {
      if (!plan.tests.empty() && ops_.flow.wants_checkpoint()) b_.effect(Op::kCheckpoint, {}, frame_.state_before());
      Node* result = call();
      frame_.set_counted(was_counted);
      results.push_back(b_.leave({result}));
    }
    b_.block = next;
    b_.origin = frame_.origin();
  };
  std::vector<CallSite::Receiver> receivers = plan.tests;
  double untested_share = 1;
  for (auto first = receivers.begin(); first != receivers.end() && b_.block != nullptr;) {
    Method& selected = *first->selected;
    auto end =
        std::stable_partition(first, receivers.end(), [&](const auto& each) { return each.selected == &selected; });
    std::vector<ClassTest> tests = tests_for(b_, *arguments[0], target, {std::exchange(first, end), end});
    std::vector<Path> passed;
    for (const ClassTest& test : tests) {
      if (b_.block == nullptr) break;
      bool is_guess = end == receivers.end() && &test == &tests.back() && plan.fallback == DispatchPlan::kDeoptimize;
      if (is_guess) ops_.guard(test.comparison, frame_.class_guess().value_or(Reason::kClassAgain));
      Block* failed =
          is_guess ? nullptr
                   : b_.branch(test.comparison, std::min(test.share / untested_share, 1 - tunables::rare_probability));
      passed.push_back(b_.leave({}));
      b_.block = failed;
      untested_share = std::max(untested_share - test.share, 1e-9);
    }
    Block* rest = b_.block;
    b_.merge(passed);
    add_arm(rest, [&] {
      count_site(arguments[0], Outcome::kHit);
      return call_known(selected, arguments);
    });
  }
  add_arm(nullptr, [&] { return call_fallback(plan, target, arguments, strategy); });
  std::vector<Node*> merged = b_.merge(results);
  return merged.empty() ? nullptr : merged[0];
}

Node* CallPlanner::call_fallback(const DispatchPlan& plan, const CallTarget& target, Arguments arguments,
                                 const Strategy& strategy) {
  CallInfo info{plan.fallback == DispatchPlan::kLookup ? CallForm::kLookup : CallForm::kTable, nullptr, &target};
  if (plan.fallback == DispatchPlan::kCache) {
    info.form = CallForm::kCache;
    info.cache = &b_.compilation.belongings.caches.emplace_front(strategy, target, frame_.method, frame_.bci(),
                                                                 b_.compilation.id);
  }
  count_site(arguments[0], plan.tests.empty() ? Outcome::kUntested : Outcome::kMiss, info.cache);
  return ops_.emit_call(info, *target.method, arguments,
                        info.form == CallForm::kTable ? &b_.load_class(*arguments[0]) : nullptr);
}

}  // namespace demi::jit
