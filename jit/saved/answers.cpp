#include "jit/saved/answers.h"

#include <algorithm>
#include <bit>

#include "jit/dispatch/hierarchy.h"
#include "runtime/code/entry_points.h"
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/bytecode/subroutines.h"
#include "vm/loader/loader.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

std::optional<uintptr_t> only_if(bool holds, const void* record = nullptr) {
  return holds ? std::optional(value_for(record)) : std::nullopt;
}

// Linking may rewrite the bytecode of an old class file.
ClassState state_needed_by(const NeededClass& needed) {
  bool may_change = needed.klass->major_version < kFirstVersionWithoutSubroutines;
  return may_change ? std::clamp(needed.klass->state.load(), needed.state, std::max(needed.state, ClassState::kLinked))
                    : needed.state;
}

// Without being asked.
bool knows(const Loader& loader, std::string_view name) {
  if (name.starts_with('[')) {
    std::string_view element = name.substr(name.find_first_not_of('['));
    return element.size() == 1 || knows(loader, class_name_of(element));
  }
  return loader.find_loaded(name) != nullptr || (loader.is_built_in() && Loader::boot().find_loaded(name) != nullptr);
}

}  // namespace

bool pack_premises(const Premises& premises, Packer& out) {
  std::vector<AwaitedClass> classes;
  for (const NeededClass& needed : premises.classes())
    classes.push_back({identity_of(*needed.klass), static_cast<uint64_t>(state_needed_by(needed))});
  out.put<AwaitedClass>(classes);
  out.put(premises.list());
  return std::ranges::count(classes, ClassIdentity::kNone, &AwaitedClass::identity) == 0;
}

Class* AwaitedClass::find() const {
  Class* klass = class_with_identity(identity);
  if (klass == nullptr) return nullptr;
  auto wanted = static_cast<ClassState>(state);
  return (wanted == ClassState::kInitialized ? klass->is_initialized() : klass->state >= wanted) ? klass : nullptr;
}

std::optional<AwaitedClass> missing_class(Unpacker in) {
  for (const AwaitedClass& each : in.take<AwaitedClass>()) {
    if (each.find() == nullptr) return each;
  }
  return std::nullopt;
}

bool Answers::find(Unpacker& in) {
  for (const AwaitedClass& each : in.take<AwaitedClass>()) {
    if (classes_.emplace_back(each.find()) == nullptr) return false;
    belongings.rely_on(thread_, *classes_.back());
  }
  std::span<const Premise> premises = in.take<Premise>();
  values_.reserve(premises.size());
  for (const Premise& premise : premises) {
    std::optional<uintptr_t> value = ask(premise);
    if (!value) return false;
    values_.push_back(*value);
  }
  return true;
}

// With no stack left, whatever would run Java code throws StackOverflowError, which leaves no trace. That is only for
// a thread of the compiler's: the program's own would lose their scoped values. Between two of a program's own loaders,
// resolving adds constraints, which would move the error of a program that breaks one.
template <typename Resolve>
void Answers::resolve_without_java(const Premise& premise, std::string_view named, Resolve resolve) {
  const Loader& own = *get<Method>(premise.subject).holder->loader;
  const Loader& other = *get<Class>(premise.first).loader;
  if (thread_.java_thread != nullptr || (&own != &other && !other.is_built_in()) || !knows(own, named)) return;
  uintptr_t floor = std::exchange(thread_.stack_floor, UINTPTR_MAX / 2);
  resolve();
  thread_.stack_floor = floor;
  take_exception(thread_);
}

const CallTarget* Answers::find_call(const Premise& premise) {
  auto& caller = get<Method>(premise.subject);
  auto bci = static_cast<int>(premise.number);
  if (const CallTarget* known = resolved_call(caller, bci)) return known;
  // Neither a dynamic call nor one of a method handle leads to the method that it names.
  Instruction instruction = decode(caller.bytecode, bci);
  if (instruction.opcode == Opcode::kInvokedynamic || premise.second == kNoAnswer) return nullptr;
  const auto& callee = get<Method>(premise.second);
  if (callee.name != caller.pool().member(instruction.operand).name || callee.holder->state < ClassState::kLinked)
    return nullptr;
  resolve_without_java(premise, caller.pool().member_class_name(instruction.operand),
                       [&] { resolve_call(thread_, caller, bci); });
  return resolved_call(caller, bci);
}

Object* Answers::object(Answer answer) const {
  return kMirrorRegion.contains(values_[answer]) ? object_at(values_[answer]) : get<Ref>(answer).get();
}

Object* Answers::holder_of(const Premise& premise) const {
  Object* holder = object(premise.subject);
  const Class& klass = *holder->klass;
  if (!klass.is_array()) return holder;
  size_t end = kArrayDataOffset + (static_cast<size_t>(as_array(holder)->length) << size_shift(klass.element_type));
  return premise.number < end ? holder : nullptr;
}

std::optional<uintptr_t> Answers::check_object(const Premise& premise, Object* found) {
  if (premise.first == kNoAnswer)
    return only_if(found == (premise.second != kNoAnswer ? object(premise.second) : nullptr));
  if (found == nullptr || found->klass != &get<Class>(premise.first) ||
      std::ranges::count(objects_, found, &Handle::get) != 0)
    return std::nullopt;
  return value_for(objects_.emplace_back(new_handle(thread_, found)).slot());
}

std::optional<uintptr_t> Answers::ask(const Premise& premise) {
  auto [question, detail, subject, unsigned_number, first, second] = premise;
  auto number = static_cast<int>(unsigned_number);
  switch (question) {
    case Question::kClass: return value_for(classes_[number]);
    case Question::kPrimitiveClass: return value_for(&primitive_class(static_cast<Type>(number)));
    case Question::kArrayClass: return value_for(&array_class_of(get<Class>(subject)));
    case Question::kMirror: return get<Class>(subject).mirror.address();
    case Question::kSuperSlot: return slot_offset_of(get<Class>(subject));
    case Question::kMethod: return value_for(&get<Class>(subject).methods[number]);
    case Question::kProfile: return value_for(&MethodProfile::of(get<Method>(subject)));
    case Question::kEntry: {
      std::lock_guard guard(hierarchy_lock());
      return entry_of(get<Method>(subject));
    }
    case Question::kCalleeProfile:
      return value_for(&get<MethodProfile>(subject).add_callee(number, get<Method>(first)));
    case Question::kNative: return executable_region().begin + unsigned_number;
    case Question::kFinalizeTarget: return value_for(&finalize_target());
    case Question::kSelector: return value_for(get<CallTarget>(subject).selector);
    case Question::kSelectorSlot: return slot_offset_of(*get<CallTarget>(subject).selector);
    case Question::kLinker: {
      const Method* linker = get<CallTarget>(subject).method;
      return only_if(linker->linker == static_cast<Linker>(number), linker);
    }
    case Question::kLoaded:
      return only_if(get<Class>(subject).loader->find_loaded(get<Class>(first).name) == &get<Class>(first));
    case Question::kResolvedClass: {
      auto& user = get<Method>(subject);
      if (resolved_class(user.pool(), number) == nullptr)
        resolve_without_java(premise, user.pool().text(number), [&] { resolve_class(thread_, user, number); });
      return only_if(resolved_class(user.pool(), number) == &get<Class>(first));
    }
    case Question::kResolvedField: {
      auto& user = get<Method>(subject);
      FieldAccess access{(premise.detail & 1) != 0, (premise.detail & 2) != 0};
      if (resolved_field(user, number, access) == nullptr)
        resolve_without_java(premise, user.pool().member_class_name(number),
                             [&] { resolve_field(thread_, user, number, access); });
      const Field* field = resolved_field(user, number, access);
      return only_if(field != nullptr && field->holder == &get<Class>(first));
    }
    case Question::kResolvedCall: {
      const CallTarget* target = find_call(premise);
      return only_if(target != nullptr && target->named == &get<Class>(first) &&
                         (second == kNoAnswer || target->method == &get<Method>(second)) &&
                         (target->appendix != nullptr) == (detail != 0),
                     target);
    }
    case Question::kMethodIn: return only_if(object(subject)->at<Low<Method>>(number) == &get<Method>(first));
    case Question::kNumberIn: {
      auto type = static_cast<Type>(detail);
      Value found = load_value(object(subject), number, type);
      return only_if((slot_count(type) == 2 ? found.as_long : found.as_int) ==
                     std::bit_cast<int32_t>(std::array{first, second}));
    }
    case Question::kString:
      if (detail != 0 && resolve_string(thread_, get<Method>(subject), number) == nullptr) take_exception(thread_);
      [[fallthrough]];
    case Question::kConstant: {
      const Ref* constant = resolved_object(get<Method>(subject).pool(), number);
      return constant != nullptr ? check_object(premise, *constant) : std::nullopt;
    }
    case Question::kAppendix: return check_object(premise, *get<CallTarget>(subject).appendix);
    case Question::kBoxCache: return check_object(premise, box_cache(static_cast<Type>(number)).boxes);
    case Question::kObjectIn: {
      Object* holder = holder_of(premise);
      return holder != nullptr ? check_object(premise, holder->load_ref(number)) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace demi::jit
