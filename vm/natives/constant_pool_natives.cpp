// The natives of jdk.internal.reflect.ConstantPool.
#include <initializer_list>

#include "runtime/records/constant_pool.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/lookup.h"
#include "vm/linker/resolution.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/reflection/members.h"

namespace demi {
namespace {

Object* constant_pool(Thread& thread, Class& klass) {
  if (klass.pool == nullptr || jdk::constant_pool.initialized(thread) == nullptr) return nullptr;
  Object* pool = new_instance(thread, jdk::constant_pool.get());
  if (pool != nullptr) jdk::constant_pool.constant_pool_oop.set(pool, klass.mirror);
  return pool;
}

bool is_inside(Thread& thread, const Class& klass, int index) {
  if (index >= 0 && index < klass.pool->size()) return true;
  throw_new(thread, jdk::illegal_argument_exception, "Constant pool index out of bounds");
  return false;
}

template <Tag... tags>
bool has_tag(Thread& thread, const Class& klass, int index) {
  if (((klass.pool->tag(index) == tags) || ...)) return true;
  if (is_inside(thread, klass, index))
    throw_new(thread, jdk::illegal_argument_exception, "Wrong type at constant pool index");
  return false;
}

template <Tag... others>
bool is_member(Thread& thread, const Class& klass, int index) {
  return has_tag<Tag::kFieldRef, Tag::kMethodRef, Tag::kInterfaceMethodRef, others...>(thread, klass, index);
}

int32_t size(Object* /*pool*/, Class& klass) { return klass.pool->size(); }

// A float or a double is returned as its bits.
template <Tag tag>
int32_t bits32(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return has_tag<tag>(thread, klass, index) ? static_cast<int32_t>(klass.pool->bits32(index)) : 0;
}

template <Tag tag>
int64_t bits64(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return has_tag<tag>(thread, klass, index) ? static_cast<int64_t>(klass.pool->bits64(index)) : 0;
}

template <Tag tag>
Object* text(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  if (!has_tag<tag>(thread, klass, index)) return nullptr;
  return intern(thread, tag == Tag::kUtf8 ? klass.pool->utf8(index) : klass.pool->text(index));
}

int32_t tag_at(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return is_inside(thread, klass, index) ? static_cast<int32_t>(klass.pool->tag(index)) : 0;
}

int32_t class_index(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return is_member(thread, klass, index) ? klass.pool->first(index) : 0;
}

int32_t name_and_type_index(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return is_member<Tag::kInvokeDynamic>(thread, klass, index) ? klass.pool->second(index) : 0;
}

Array* new_strings(Thread& thread, std::initializer_list<std::string_view> texts) {
  return new_filled_array(thread, jdk::string.get(), texts.size(),
                          [&](int i) { return new_string(thread, texts.begin()[i]); });
}

Array* member_texts(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  if (!is_member(thread, klass, index)) return nullptr;
  auto [name, descriptor] = klass.pool->member(index);
  return new_strings(thread, {klass.pool->member_class_name(index), name, descriptor});
}

Array* name_and_type_texts(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  if (!has_tag<Tag::kNameAndType>(thread, klass, index)) return nullptr;
  const ConstantPool& pool = *klass.pool;
  return new_strings(thread, {pool.utf8(pool.first(index)), pool.utf8(pool.second(index))});
}

Class* loaded_class(Thread& /*thread*/, Class& klass, int index) {
  Class* known = resolved_class(*klass.pool, index);
  return known != nullptr ? known : klass.loader->find_loaded(klass.pool->text(index));
}

// In these three, `find` is resolve_class or loaded_class.
template <auto find>
Class* class_at(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return has_tag<Tag::kClass>(thread, klass, index) ? find(thread, klass, index) : nullptr;
}

// As in HotSpot, a method must be declared by the class that is named, and a field may be inherited.
template <auto find>
Object* method_at(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  if (!has_tag<Tag::kMethodRef, Tag::kInterfaceMethodRef>(thread, klass, index)) return nullptr;
  Class* named = find(thread, klass, klass.pool->first(index));
  if (named == nullptr) return nullptr;
  auto [name, descriptor] = klass.pool->member(index);
  Method* method = named->declared_method(name, descriptor);
  if (method == nullptr) return throw_new(thread, jdk::runtime_exception, "Unable to look up method in target class");
  return reflect_method(thread, *method);
}

template <auto find>
Object* field_at(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  if (!has_tag<Tag::kFieldRef>(thread, klass, index)) return nullptr;
  Class* named = find(thread, klass, klass.pool->first(index));
  if (named == nullptr) return nullptr;
  auto [name, descriptor] = klass.pool->member(index);
  Field* field = lookup_field(*named, name, descriptor);
  if (field == nullptr) return throw_new(thread, jdk::runtime_exception, "Unable to look up field in target class");
  return reflect_field(thread, *field);
}

constexpr BuiltinMethod kPoolMethods[] = {
    builtin<tag_at>("getTagAt0"),
    builtin<class_index>("getClassRefIndexAt0"),
    builtin<name_and_type_index>("getNameAndTypeRefIndexAt0"),
    builtin<member_texts>("getMemberRefInfoAt0"),
    builtin<name_and_type_texts>("getNameAndTypeRefInfoAt0"),
    builtin<class_at<resolve_class>>("getClassAt0"),
    builtin<class_at<loaded_class>>("getClassAtIfLoaded0"),
    builtin<method_at<resolve_class>>("getMethodAt0"),
    builtin<method_at<loaded_class>>("getMethodAtIfLoaded0"),
    builtin<field_at<resolve_class>>("getFieldAt0"),
    builtin<field_at<loaded_class>>("getFieldAtIfLoaded0"),
    builtin<size>("getSize0"),
    builtin<bits32<Tag::kInteger>>("getIntAt0"),
    builtin<bits32<Tag::kFloat>>("getFloatAt0"),
    builtin<bits64<Tag::kLong>>("getLongAt0"),
    builtin<bits64<Tag::kDouble>>("getDoubleAt0"),
    builtin<text<Tag::kUtf8>>("getUTF8At0"),
    builtin<text<Tag::kString>>("getStringAt0"),
};
const BuiltinTable kPoolTable(jdk::constant_pool, kPoolMethods);

constexpr BuiltinMethod kClassMethods[] = {builtin<constant_pool>("getConstantPool")};
const BuiltinTable kClassTable(jdk::klass, kClassMethods);

}  // namespace
}  // namespace demi
