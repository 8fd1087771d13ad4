#include "tools/report/receivers.h"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <optional>

#include "runtime/code/entry_points.h"
#include "runtime/records/names.h"
#include "vm/invoke/shortcuts.h"
#include "vm/library/jdk.h"
#include "vm/linker/finding.h"
#include "vm/linker/lookup.h"
#include "vm/linker/resolution.h"
#include "vm/linker/selection.h"
#include "vm/loader/tables.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"

namespace demi::report {
namespace {

bool has_instances(const Class& klass) { return !klass.is_abstract() || klass.is_array(); }

bool implements(const Lambda& lambda, const Class& type) {
  return std::ranges::any_of(lambda.interfaces, [&](const Class* own) { return own->is_subtype_of(type); });
}

}  // namespace

Receivers::Receivers(Thread& thread, const std::vector<Class*>& program)
    : thread_(thread), program_(program.begin(), program.end()) {
  Class& anything = jdk::object.get();
  for (Class* klass : program) add(klass, anything);
  auto own_count = std::ssize(classes_);
  for (Class* klass : program) {
    for (Method& method : klass->methods) search(method, anything);
  }
  while (!pending_.empty()) {
    for (auto [method, wanted] : std::exchange(pending_, {})) {
      for (const Instruction& instruction : Instructions(method->bytecode)) {
        look_at(*method, instruction, *wanted);
        // What cannot be resolved gives nothing.
        take_exception(thread_);
      }
    }
    for (auto [resolved, wanted] : virtual_calls_) {
      for (const Class* klass : classes_) {
        Method* selected = klass->is_subtype_of(*resolved->holder) ? search_hierarchy(*resolved, *klass) : nullptr;
        if (selected != nullptr && !program_.contains(selected->holder)) search(*selected, *wanted);
      }
    }
  }
  std::ranges::sort(classes_.begin() + own_count, classes_.end(), {}, &Class::name);
  std::lock_guard guard(hierarchy_lock());
  std::ranges::copy_if(published_classes(), std::back_inserter(public_classes_),
                       [](const Class* klass) { return (klass->access & kAccPublic) != 0 && has_instances(*klass); });
  std::ranges::sort(public_classes_, {}, &Class::name);
}

std::vector<Class*> Receivers::classes_of(Class& type) const {
  std::vector<Class*> found;
  if (has_instances(type)) found.push_back(&type);
  auto is_other = [&](const Class* klass) { return klass != &type && klass->is_subtype_of(type); };
  std::ranges::copy_if(classes_, std::back_inserter(found), is_other);
  if (!found.empty() || !lambdas_of(type).empty()) return found;
  std::ranges::copy_if(public_classes_, std::back_inserter(found), is_other);
  return found;
}

std::vector<const Lambda*> Receivers::lambdas_of(const Class& type) const {
  std::vector<const Lambda*> found;
  for (const Lambda& lambda : lambdas_) {
    if (type.is_interface() && implements(lambda, type)) found.push_back(&lambda);
  }
  return found;
}

void Receivers::search(Method& method, Class& wanted) {
  if (searched_.emplace(&method, &wanted).second) pending_.emplace_back(&method, &wanted);
}

void Receivers::look_at(Method& method, const Instruction& instruction, Class& wanted) {
  const ConstantPool& pool = method.pool();
  if (instruction.opcode == Opcode::kNew) {
    add(class_at(method, instruction.operand), wanted);
  } else if (instruction.opcode == Opcode::kLdc && pool.tag(instruction.operand) == Tag::kString) {
    add(&jdk::string.get(), wanted);
  } else if (instruction.opcode == Opcode::kGetstatic) {
    follow_field(method, instruction.operand, wanted);
  } else if (instruction.opcode == Opcode::kInvokedynamic) {
    add_lambda(method, instruction, wanted);
    add_result(*method.holder, result_descriptor(pool.member(instruction.operand).descriptor), wanted);
  } else if (is_invoke(instruction.opcode)) {
    follow_call(method, instruction, wanted);
  }
}

void Receivers::follow_call(Method& caller, const Instruction& instruction, Class& wanted) {
  Method* callee = method_at(caller, instruction.operand);
  if (callee == nullptr || program_.contains(callee->holder)) return;
  Class* given = add_result(*callee->holder, result_descriptor(callee->descriptor), wanted);
  if (given == nullptr) return;
  if (!is_virtual(*callee) || instruction.opcode == Opcode::kInvokespecial) return search(*callee, *given);
  if (Search call{callee, given}; std::ranges::count(virtual_calls_, call) == 0) virtual_calls_.push_back(call);
}

void Receivers::follow_field(Method& user, int index, Class& wanted) {
  const ConstantPool& pool = user.pool();
  auto [name, descriptor] = pool.member(index);
  Class* named = class_at(user, pool.first(index));
  Field* field = named != nullptr ? lookup_field(*named, name, descriptor) : nullptr;
  if (field == nullptr || program_.contains(field->holder)) return;
  Class* given = add_result(*field->holder, descriptor, wanted);
  Method* initializer = field->holder->declared_method("<clinit>", "()V");
  if (given != nullptr && initializer != nullptr) search(*initializer, *given);
}

void Receivers::add_lambda(Method& maker, const Instruction& instruction, const Class& wanted) {
  Class& host = *maker.holder;
  const ConstantPool& pool = maker.pool();
  BootstrapMethod bootstrap = bootstrap_method(pool, instruction.operand);
  auto [name, descriptor] = pool.member(instruction.operand);
  DynamicSite site{host, pool, name, descriptor, bootstrap.arguments};
  if (pool.member_class_name(pool.handle_member(bootstrap.handle_index)) != jdk::lambda_metafactory.class_name())
    return;
  std::optional<LambdaShape> shape = lambda_shape(site);
  if (!shape) return;
  Lambda lambda{&maker, instruction.bci, {}, name, {}, method_at(maker, pool.handle_member(shape->implementation))};
  lambda.interfaces.push_back(class_of(host, result_descriptor(descriptor)));
  for (int marker : shape->markers) lambda.interfaces.push_back(class_at(maker, marker));
  for (int type : shape->types) lambda.descriptors.push_back(pool.text(type));
  if (lambda.implementation == nullptr || std::ranges::count(lambda.interfaces, nullptr) != 0) return;
  auto is_same = [&](const Lambda& known) { return known.maker == &maker && known.bci == instruction.bci; };
  if (implements(lambda, wanted) && std::ranges::none_of(lambdas_, is_same)) lambdas_.push_back(std::move(lambda));
}

// A value has this declared type. Returns what to look for where it comes from, or null if that could tell nothing.
Class* Receivers::add_result(const Class& holder, std::string_view descriptor, Class& wanted) {
  Class* type = class_of(holder, descriptor);
  if (type == nullptr || type->super == nullptr) return nullptr;
  add(type, wanted);
  if (type->is_final()) return nullptr;
  return type->is_subtype_of(wanted) ? type : wanted.is_subtype_of(*type) ? &wanted : nullptr;
}

void Receivers::add(Class* klass, const Class& wanted) {
  if (klass != nullptr && has_instances(*klass) && klass->is_subtype_of(wanted) && known_.insert(klass).second)
    classes_.push_back(klass);
}

// These three give what is linked, or null.
Class* Receivers::class_of(const Class& user, std::string_view descriptor) {
  if (!descriptor.starts_with('L')) return nullptr;
  return linked(find_class(thread_, *user.loader, descriptor.substr(1, descriptor.size() - 2)));
}

Class* Receivers::class_at(const Method& user, int index) { return linked(resolve_class(thread_, user, index)); }

Method* Receivers::method_at(const Method& user, int index) {
  const ConstantPool& pool = user.pool();
  Class* named = class_at(user, pool.first(index));
  return named != nullptr ? lookup_method(*named, pool.member(index).name, pool.member(index).descriptor) : nullptr;
}

Class* Receivers::linked(Class* klass) {
  if (klass != nullptr && link_class(thread_, *klass)) return klass;
  take_exception(thread_);
  return nullptr;
}

}  // namespace demi::report
