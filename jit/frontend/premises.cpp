#include "jit/frontend/premises.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "jit/dispatch/hierarchy.h"
#include "jit/frontend/builder.h"
#include "runtime/records/names.h"
#include "vm/objects/strings.h"
#include "vm/profile/profile.h"

// The linker's names for the two ends of the executable.
extern "C" const char executable_begin[] asm("__ehdr_start");
extern "C" const char executable_end[] asm("_end");

namespace demi::jit {
namespace {

// Each address in the code is searched for among them all.
constexpr size_t kMostPremises = 4096;

// Flags, offsets and sizes are saved. Any other number may be a secret, a time or a seed.
bool tells_nothing(int64_t number) {
  constexpr int64_t kLargestPlain = 1024;
  if (number != static_cast<int32_t>(number)) return false;
  auto size = static_cast<uint64_t>(std::abs(number));
  return size <= kLargestPlain || std::has_single_bit(size) || std::has_single_bit(size + 1);
}

}  // namespace

std::optional<uint32_t> index_in_holder(const Method& method) {
  std::span<const Method> all = method.holder->methods;
  size_t index = (value_for(&method) - value_for(all.data())) / sizeof(Method);
  return index < all.size() ? std::optional<uint32_t>(index) : std::nullopt;
}

uint32_t slot_offset_of(const Class& supertype) {
  return offsetof(Class, supers) + supertype.super_index * sizeof(uint32_t);
}

uint32_t slot_offset_of(const Selector& selector) {
  return offsetof(Class, interface_table) + selector.home_slot % kInterfaceTableSize * sizeof(InterfaceSlot);
}

Region executable_region() { return {value_for(executable_begin), value_for(executable_end)}; }

Answer Premises::abandon() {
  is_complete_ = false;
  return kNoAnswer;
}

Answer Premises::add(const Premise& premise, uintptr_t value) {
  if (!is_complete_ || list_.size() == kMostPremises) return abandon();
  uint64_t hash = uint64_t{premise.subject} << 32 | premise.number;
  Answer known = by_premise_.find(hash, [&](Answer each) { return list_[each] == premise; });
  if (known == kNoAnswer) {
    known = list_.size();
    list_.push_back(premise);
    values_.push_back(value);
    by_premise_.add(hash);
    by_value_.add(value);
  }
  // A variable may have changed since it was last read.
  return values_[known] == value ? known : abandon();
}

Answer Premises::find(const void* value) const {
  if (!is_complete_) return kNoAnswer;
  return by_value_.find(value_for(value), [&](Answer each) { return values_[each] == value_for(value); });
}

Answer Premises::of(const Class& klass, ClassState least) {
  if (!is_complete_) return kNoAnswer;
  Answer known = find(&klass);
  if (klass.pool == nullptr) {
    if (known != kNoAnswer) return known;
    return add(klass.is_array() ? Premise{Question::kArrayClass, 0, of(*klass.component)}
                                : Premise{Question::kPrimitiveClass, 0, kNoAnswer, static_cast<uint32_t>(klass.type)},
               value_for(&klass));
  }
  if (known == kNoAnswer) {
    classes_.push_back({&klass, least});
    return add({Question::kClass, 0, kNoAnswer, static_cast<uint32_t>(classes_.size() - 1)}, value_for(&klass));
  }
  ClassState& needed = classes_[list_[known].number].state;
  needed = std::max(needed, least);
  return known;
}

Answer Premises::of(const Method& method) {
  if (Answer known = find(&method); known != kNoAnswer) return known;
  std::optional<uint32_t> index = index_in_holder(method);
  return index ? add({Question::kMethod, 0, of(*method.holder), *index}, value_for(&method)) : abandon();
}

Answer Premises::of(const MethodProfile& profile) {
  if (Answer known = find(&profile); known != kNoAnswer) return known;
  if (profile.method().profile != &profile) return abandon();
  return add({Question::kProfile, 0, of(profile.method())}, value_for(&profile));
}

Answer Premises::of(const CallTarget& target) {
  if (&target == &finalize_target()) return add({Question::kFinalizeTarget}, value_for(&target));
  Answer known = find(&target);
  return known != kNoAnswer ? known : abandon();
}

Answer Premises::of_callee(const MethodProfile& caller, int bci, const MethodProfile& profile) {
  return add({Question::kCalleeProfile, 0, of(caller), static_cast<uint32_t>(bci), of(profile.method())},
             value_for(&profile));
}

Answer Premises::of_mirror(const Class& klass) {
  return add({Question::kMirror, 0, of(klass)}, klass.mirror.address());
}

Answer Premises::of_handle(const Ref* handle) {
  Answer known = find(handle);
  return known != kNoAnswer ? known : abandon();
}

Answer Premises::of_super_slot(const Class& supertype) {
  return add({Question::kSuperSlot, 0, of(supertype)}, slot_offset_of(supertype));
}

Answer Premises::of_selector_slot(const CallTarget& target) {
  add({Question::kSelector, 0, of(target)}, value_for(target.selector));
  return add({Question::kSelectorSlot, 0, of(target)}, slot_offset_of(*target.selector));
}

Answer Premises::of_object(const Node& constant) {
  return constant.object() != nullptr ? of_handle(constant.object())
                                      : of_mirror(class_of_mirror(Builder::object_of(constant)));
}

std::optional<Answer> Premises::find_around(uintptr_t address, bool may_be_static) {
  if (Region own = executable_region(); own.contains(address))
    return add({Question::kNative, 0, kNoAnswer, static_cast<uint32_t>(address - own.begin)}, address);
  // Quick code has a long run of counters in each profile.
  if (last_profile_ != kNoAnswer) {
    uintptr_t start = values_[last_profile_];
    if (address - start < at_address<MethodProfile>(start)->size()) return last_profile_;
  }
  std::optional<Answer> nearest;
  for (size_t each = 0; each < values_.size(); ++each) {
    if (values_[each] <= address && (!nearest || values_[each] > values_[*nearest])) nearest = each;
  }
  if (!nearest) return std::nullopt;
  uintptr_t start = values_[*nearest];
  auto within = [&](size_t bytes) { return address - start < bytes ? nearest : std::nullopt; };
  switch (list_[*nearest].question) {
    case Question::kClass:
    case Question::kPrimitiveClass:
    case Question::kArrayClass: return within(sizeof(Class));
    case Question::kMethod:
    case Question::kLinker: return within(sizeof(Method));
    case Question::kProfile:
    case Question::kCalleeProfile: last_profile_ = *nearest; return within(at_address<MethodProfile>(start)->size());
    case Question::kSelector: return within(1);
    case Question::kMirror: return within(may_be_static ? kMirrorRegion.end - start : 1);
    default: return std::nullopt;
  }
}

void Premises::note_entry(const Method& method) { add({Question::kEntry, 0, of(method)}); }

void Premises::note_loaded(const Class& context, const Class& found) {
  if (is_complete_) add({Question::kLoaded, 0, of(context), 0, of(found)});
}

void Premises::note_class(const Method& user, int index, const Class& klass) {
  if (is_complete_) add({Question::kResolvedClass, 0, of(user), static_cast<uint32_t>(index), of(klass)});
}

void Premises::note_field(const Method& user, int index, FieldAccess access, const Field& field) {
  auto bits = static_cast<uint8_t>((access.is_static ? 1 : 0) | (access.is_write ? 2 : 0));
  if (is_complete_) add({Question::kResolvedField, bits, of(user), static_cast<uint32_t>(index), of(*field.holder)});
}

void Premises::note_call(const Method& caller, int bci, const CallTarget& target) {
  if (!is_complete_) return;
  Linker linker = target.method->linker;
  Premise call{Question::kResolvedCall,
               static_cast<uint8_t>(target.appendix != nullptr),
               of(caller),
               static_cast<uint32_t>(bci),
               of(*target.named),
               linker == Linker::kNone ? of(*target.method) : kNoAnswer};
  // Instructions that share a target resolve alike.
  Answer answer = find(&target);
  if (answer == kNoAnswer) answer = add(call, value_for(&target));
  if (linker != Linker::kNone)
    add({Question::kLinker, 0, answer, static_cast<uint32_t>(linker)}, value_for(target.method));
}

void Premises::note_object(Premise premise, const Node& value) {
  bool is_new = value.object() != nullptr && find(value.object()) == kNoAnswer;
  if (is_new) premise.first = of(*Builder::object_of(value)->klass);
  if (!is_new && !value.is_constant(0)) premise.second = of_object(value);
  add(premise, is_new ? value_for(value.object()) : 0);
}

void Premises::note_constant(const Method& user, int index, const Node& value) {
  if (!is_complete_) return;
  Tag tag = user.pool().tag(index);
  if (tag == Tag::kClass) return note_class(user, index, class_of_mirror(Builder::object_of(value)));
  if (value.type == Type::kRef) {
    // A program can tell whether its own string or the literal was interned first.
    bool may_intern = tag == Tag::kString && !may_be_interned_by_program(Builder::object_of(value));
    note_object({tag == Tag::kString ? Question::kString : Question::kConstant, static_cast<uint8_t>(may_intern),
                 of(user), static_cast<uint32_t>(index)},
                value);
  } else if (tag == Tag::kDynamic) {
    abandon();
  }
}

void Premises::note_appendix(const CallTarget& target, const Node& value) {
  if (is_complete_) note_object({Question::kAppendix, 0, of(target)}, value);
}

void Premises::note_box_cache(Type type, const Node& array) {
  if (!is_complete_) return;
  note_object({Question::kBoxCache, 0, kNoAnswer, static_cast<uint32_t>(type)}, array);
  note_length(array, as_array(Builder::object_of(array))->length);
}

bool Premises::is_literal(Answer object) const {
  if (object == kNoAnswer) return false;
  const Premise& premise = list_[object];
  return premise.question == Question::kString ||
         (premise.question == Question::kObjectIn && is_literal(premise.subject));
}

void Premises::note_number(Answer object, uint32_t offset, Type type, int32_t number) {
  auto halves = std::bit_cast<std::array<Answer, 2>>(number);
  if (!is_literal(object)) add({Question::kNumberIn, static_cast<uint8_t>(type), object, offset, halves[0], halves[1]});
}

void Premises::note_value_in(const Node& object, uint32_t offset, Type type, const Node& value) {
  if (!is_complete_) return;
  Answer holder = of_object(object);
  if (type == Type::kRef) return note_object({Question::kObjectIn, 0, holder, offset}, value);
  if (!is_literal(holder) && (Builder::object_of(object)->klass->is_array() || !tells_nothing(value.bits()))) abandon();
  note_number(holder, offset, type, value.as_int());
}

void Premises::note_length(const Node& array, int32_t length) {
  if (is_complete_) note_number(of_object(array), kArrayLengthOffset, Type::kInt, length);
}

void Premises::note_method_in(const Node& object, uint32_t offset, const Method& method) {
  if (is_complete_) add({Question::kMethodIn, 0, of_object(object), offset, of(method)});
}

void Premises::note_text(const Node& text) {
  if (is_complete_ && !is_literal(of_object(text))) abandon();
}

}  // namespace demi::jit
