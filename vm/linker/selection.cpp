// Which method a call runs, given its receiver (JVMS 5.4.6 and invokespecial), and the errors if there is none.
#include "vm/linker/selection.h"

#include <map>

#include "runtime/base/locks.h"
#include "runtime/code/entry_points.h"
#include "runtime/records/arena.h"
#include "runtime/records/names.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/linker/errors.h"
#include "vm/linker/lookup.h"
#include "vm/loader/tables.h"

namespace demi {
namespace {

Mutex selectors_lock{Rank::kSelectors};
std::map<std::pair<Class*, Method*>, Selector*> selectors;
uint32_t selectors_made = 0;

const UnloadHook kHook([] {
  std::lock_guard guard(selectors_lock);
  std::erase_if(selectors, [](const auto& entry) { return is_dying(entry.second); });
});

std::vector<Method*> default_methods(const Class& klass, const Method& resolved) {
  std::vector<Method*> methods = maximally_specific_methods(klass, resolved.name, resolved.descriptor);
  std::erase_if(methods, [](Method* method) { return method->is_abstract(); });
  return methods;
}

Method* only_default_method(const Class& klass, const Method& resolved) {
  std::vector<Method*> methods = default_methods(klass, resolved);
  return methods.size() == 1 ? methods.front() : nullptr;
}

// From another package, a package-private method is overridden only through a public or protected one of its own.
Method* search_classes(const Method& resolved, const Class& receiver) {
  Method* nearest = nullptr;
  Method* nearest_in_package = nullptr;
  for (const Class* klass = &receiver; klass != nullptr; klass = klass->super) {
    Method* method = klass->declared_method(resolved.name, resolved.descriptor);
    if (method == nullptr || !is_virtual(*method)) continue;
    if (!is_package_private(resolved)) return method;
    if (nearest == nullptr) nearest = method;
    if (klass->package != resolved.holder->package) continue;
    if (!is_package_private(*method)) return nearest;
    if (nearest_in_package == nullptr) nearest_in_package = method;
    if (method == &resolved) break;
  }
  return nearest_in_package;
}

bool is_runnable(const Method* selected) { return selected != nullptr && !selected->is_abstract(); }

bool is_hidden_from_interface(const Selector& selector, const Method* selected) {
  return selected != nullptr && selector.named->is_interface() && !selected->is_public();
}

Method* refuse_receiver(Thread& thread, const Class& receiver, const Class& named) {
  return fail(thread, jdk::incompatible_class_change_error,
              {"Class ", receiver.java_name(), " does not implement the requested interface ", named.java_name()});
}

Method* refuse_selection(Thread& thread, const Method& resolved, const Class& receiver, const Method* selected) {
  if (std::vector<Method*> rivals = default_methods(receiver, resolved); selected == nullptr && rivals.size() > 1) {
    std::string names;
    for (const Method* rival : rivals) names += concat({" ", rival->holder->name, ".", rival->name});
    return fail(thread, jdk::incompatible_class_change_error, {"Conflicting default methods:", names});
  }
  bool is_other = selected != nullptr && selected != &resolved;
  return fail(thread, jdk::abstract_method_error,
              {"Receiver class ", receiver.java_name(),
               " does not define or inherit an implementation of the resolved method '",
               resolved.is_abstract() ? "abstract " : "", source_type(result_descriptor(resolved.descriptor)), " ",
               resolved.name, source_parameters(resolved.descriptor), "' of ", kind_of(*resolved.holder), " ",
               resolved.holder->java_name(), ".",
               is_other ? concat({" Selected method is 'abstract ", source_signature(*selected), "'."}) : ""});
}

}  // namespace

Method* search_hierarchy(Method& resolved, const Class& receiver) {
  if (resolved.is_private()) return &resolved;
  Method* method = search_classes(resolved, receiver);
  return method != nullptr ? method : only_default_method(receiver, resolved);
}

Selector& intern_selector(Class& named, Method& method) {
  std::lock_guard guard(selectors_lock);
  Selector*& selector = selectors[{&named, &method}];
  if (selector == nullptr) {
    uint32_t home_slot = ++selectors_made % kInterfaceTableSize;
    selector = Arena::of(&named).make<Selector>(&named, &method, home_slot);
  }
  return *selector;
}

std::vector<Selector*> interned_selectors() {
  std::lock_guard guard(selectors_lock);
  std::vector<Selector*> all;
  all.reserve(selectors.size());
  for (const auto& [key, selector] : selectors) all.push_back(selector);
  return all;
}

void adopt_selectors(std::span<Selector* const> saved) {
  std::lock_guard guard(selectors_lock);
  for (Selector* selector : saved)
    selectors.emplace_hint(selectors.end(), std::pair(selector->named, selector->method), selector);
  selectors_made = saved.size();
}

CallTarget make_call_target(Class& named, Method& method, InvokeKind kind) {
  CallTarget target{.method = &method, .named = &named};
  if (kind == InvokeKind::kStatic || kind == InvokeKind::kSpecial) return target;
  if (method.holder->is_interface() && is_virtual(method)) {
    target.binding = Binding::kInterface;
    target.selector = &intern_selector(named, method);
    return target;
  }
  if (named.is_interface()) target.receiver_check = &named;
  if (method.vtable_index != kNoSlot) target.binding = Binding::kVtable;
  return target;
}

Method* select_method(Thread& thread, const CallTarget& target, Class& receiver) {
  if (target.binding == Binding::kInterface) return select_interface_method(thread, *target.selector, receiver);
  if (target.receiver_check != nullptr && !receiver.is_subtype_of(*target.receiver_check)) {
    // Only invokespecial checks against a class other than the one that it names.
    if (target.receiver_check == target.named) return refuse_receiver(thread, receiver, *target.named);
    return fail(thread, jdk::illegal_access_error,
                {"Receiver class ", receiver.java_name(), " must be the current class or a subtype of interface ",
                 target.receiver_check->java_name()});
  }
  if (target.binding == Binding::kDirect) return target.method;
  Method* selected = receiver.vtable_methods[target.method->vtable_index];
  return is_runnable(selected) ? selected : refuse_selection(thread, *target.method, receiver, selected);
}

Method* select_interface_method(Thread& thread, Selector& selector, Class& receiver) {
  if (Method* cached = find_in_interface_table(receiver, selector)) return cached;
  if (!receiver.is_subtype_of(*selector.named)) return refuse_receiver(thread, receiver, *selector.named);
  Method* selected = search_hierarchy(*selector.method, receiver);
  if (is_hidden_from_interface(selector, selected)) {
    return fail(thread, jdk::illegal_access_error,
                {"'", source_signature(receiver, selected->name, selected->descriptor), "'"});
  }
  if (!is_runnable(selected)) return refuse_selection(thread, *selector.method, receiver, selected);
  add_to_interface_table(receiver, selector, *selected);
  return selected;
}

Method* search_method(const CallTarget& target, Class& receiver) {
  if (target.receiver_check != nullptr && !receiver.is_subtype_of(*target.receiver_check)) return nullptr;
  if (target.binding == Binding::kDirect) return target.method;
  if (!receiver.is_subtype_of(*target.named)) return nullptr;
  Method* selected = search_hierarchy(*target.method, receiver);
  if (target.selector != nullptr && is_hidden_from_interface(*target.selector, selected)) return nullptr;
  return is_runnable(selected) ? selected : nullptr;
}

Method* select_special_method(Thread& thread, Class& user, Class& named, Method& resolved) {
  if (resolved.is_constructor()) return &resolved;
  bool is_super_call = !named.is_interface() && &named != &user && user.is_subtype_of(named);
  const Class& start = is_super_call ? *user.super : named;
  Method* selected = nullptr;
  for (const Class* klass = &start; klass != nullptr && selected == nullptr; klass = klass->super) {
    Method* method = klass->declared_method(resolved.name, resolved.descriptor);
    if (method == nullptr || method->is_static()) continue;
    if (klass == &start || !start.is_interface() || method->is_public()) selected = method;
  }
  if (selected == nullptr) selected = only_default_method(start, resolved);
  return is_runnable(selected) ? selected : refuse_selection(thread, resolved, start, selected);
}

}  // namespace demi
