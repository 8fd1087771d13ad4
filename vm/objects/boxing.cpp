#include "vm/objects/boxing.h"

#include <cstring>
#include <string_view>

#include "vm/library/known.h"
#include "vm/objects/allocation.h"

namespace demi {
namespace {

struct Box {
  constexpr Box(Type boxed, std::string_view name) : type(boxed), klass(name), value(klass, "value") {}
  Type type;
  KnownClass klass;
  KnownFieldBase value;
};

constinit Box boxes[] = {
    {Type::kInt, "java/lang/Integer"},   {Type::kLong, "java/lang/Long"},   {Type::kBoolean, "java/lang/Boolean"},
    {Type::kDouble, "java/lang/Double"}, {Type::kFloat, "java/lang/Float"}, {Type::kChar, "java/lang/Character"},
    {Type::kByte, "java/lang/Byte"},     {Type::kShort, "java/lang/Short"},
};

Box& box_of(Type type) {
  Box* found = boxes;
  while (found->type != type) ++found;
  return *found;
}

}  // namespace

Class& box_class(Type type) { return box_of(type).klass.get(); }

Object* box(Thread& thread, Type type, Value value) {
  if (type == Type::kVoid) return nullptr;
  if (type == Type::kRef) return value.as_ref;
  Box& kind = box_of(type);
  Class* klass = kind.klass.initialized(thread);
  Object* object = klass != nullptr ? new_instance(thread, *klass) : nullptr;
  if (object != nullptr) store_value(object, kind.value.offset(), type, value);
  return object;
}

Type unbox(Object* object, Value& value) {
  if (object == nullptr) return Type::kVoid;
  for (Box& kind : boxes) {
    if (object->klass != &kind.klass.get()) continue;
    value = load_value(object, kind.value.offset(), kind.type);
    return kind.type;
  }
  return Type::kVoid;
}

bool widen(Type from, Type to, Value& value) {
  if (from == to) return from != Type::kVoid;
  constexpr std::string_view kNarrowestFirst = "BSIJFD";
  size_t from_rank = kNarrowestFirst.find(static_cast<char>(from == Type::kChar ? Type::kShort : from));
  size_t to_rank = kNarrowestFirst.find(static_cast<char>(to));
  if (to_rank == std::string_view::npos || from_rank >= to_rank) return false;
  int64_t whole = from == Type::kLong ? value.as_long : value.as_int;
  if (to == Type::kLong) value = whole;
  if (to == Type::kFloat) value = static_cast<float>(whole);
  if (to == Type::kDouble) value = from == Type::kFloat ? value.as_float : static_cast<double>(whole);
  return true;
}

Value narrow(Type type, Value value) {
  switch (type) {
    case Type::kBoolean: return static_cast<uint8_t>(value.as_int) != 0;
    case Type::kByte: return int32_t{static_cast<int8_t>(value.as_int)};
    case Type::kChar: return int32_t{static_cast<uint16_t>(value.as_int)};
    case Type::kShort: return int32_t{static_cast<int16_t>(value.as_int)};
    default: return value;
  }
}

Value load_value(Object* object, size_t offset, Type type) {
  const void* address = reinterpret_cast<char*>(object) + offset;
  switch (size_shift(type)) {
    case 0: return narrow(type, int32_t{*static_cast<const uint8_t*>(address)});
    case 1: return narrow(type, int32_t{*static_cast<const uint16_t*>(address)});
    case 2: return *static_cast<const int32_t*>(address);
    default: return *static_cast<const int64_t*>(address);
  }
}

void store_value(Object* object, size_t offset, Type type, Value value) {
  if (type == Type::kRef) return object->store_ref(offset, value.as_ref);
  void* address = reinterpret_cast<char*>(object) + offset;
  switch (size_shift(type)) {
    case 0: *static_cast<int8_t*>(address) = static_cast<int8_t>(value.as_int); break;
    case 1: *static_cast<int16_t*>(address) = static_cast<int16_t>(value.as_int); break;
    case 2: *static_cast<int32_t*>(address) = value.as_int; break;
    default: *static_cast<int64_t*>(address) = value.as_long;
  }
}

}  // namespace demi
