// Names reference types, and decides assignability.
#include "vm/verifier/types.h"

#include "runtime/records/names.h"
#include "vm/classfile/descriptors.h"
#include "vm/library/jdk.h"
#include "vm/linker/finding.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"

namespace demi {

std::string_view class_name_at(PoolUser user, int index) {
  return resolved_class(user.pool, index) == &user.klass ? user.klass.name : user.pool.text(index);
}

SlotType TypeSystem::named(std::string_view class_or_array) {
  auto found = numbers_.find(class_or_array);
  if (found == numbers_.end()) {
    found = numbers_.emplace(class_or_array, names_.size()).first;
    names_.emplace_back(found->first);
  }
  return {SlotType::kObject, found->second};
}

SlotType TypeSystem::described(std::string_view descriptor) {
  switch (type_of_letter(descriptor[0])) {
    case Type::kRef: return named(class_name_of(descriptor));
    case Type::kLong: return {SlotType::kLong};
    case Type::kFloat: return {SlotType::kFloat};
    case Type::kDouble: return {SlotType::kDouble};
    default: return {SlotType::kInt};
  }
}

SlotType TypeSystem::in_pool(int index) {
  if (pool_.tag(index) != Tag::kClass) reject({"Constant pool entry ", std::to_string(index), " is not a class"});
  return named(class_name_at({class_, pool_}, index));
}

SlotType TypeSystem::array_of(SlotType component) {
  std::string_view element = name(component);
  if (!is_array(component)) return named(concat({"[L", element, ";"}));
  if (element.find_first_not_of('[') >= kMaxDimensions) reject({"Array with too many dimensions"});
  return named(concat({"[", element}));
}

std::string_view TypeSystem::name(SlotType type) const {
  return type.kind == SlotType::kObject ? names_[type.detail] : std::string_view();
}

std::string TypeSystem::describe(SlotType type) const {
  constexpr std::string_view kNames[] = {
      "nothing usable",       "int", "float", "double", "long", "null", "uninitialized this", "", "",
      "half a long or double"};
  if (type.kind == SlotType::kUninitialized)
    return "the uninitialized object from offset " + std::to_string(type.detail);
  if (type.kind != SlotType::kObject) return std::string(kNames[type.kind]);
  return is_array(type) ? source_type(name(type)) : dotted(name(type));
}

bool TypeSystem::is_assignable(SlotType from, SlotType to) {
  if (from == to || to.kind == SlotType::kTop) return true;
  if (to.kind != SlotType::kObject) return false;
  return from.kind == SlotType::kNull || (from.kind == SlotType::kObject && is_assignable(name(from), name(to)));
}

bool TypeSystem::is_assignable(std::string_view from, std::string_view to) {
  if (from == to || to == jdk::object.class_name()) return true;
  if (to.starts_with('[')) {
    // A name of two letters is that of an array of primitives.
    return from.starts_with('[') && from.size() > 2 && to.size() > 2 &&
           is_assignable(class_name_of(from.substr(1)), class_name_of(to.substr(1)));
  }
  Class& target = load(to);
  if (from.starts_with('[')) return to == jdk::cloneable.class_name() || to == jdk::serializable.class_name();
  // Interfaces are checked when they are called.
  return target.is_interface() || load(from).is_subtype_of(target);
}

Class& TypeSystem::load(std::string_view name) {
  Class* loaded = name == class_.name ? &class_ : load_premise(thread_, class_, name);
  if (loaded == nullptr) throw LoadingFailed();
  return *loaded;
}

}  // namespace demi
