#include "vm/objects/boxing.h"

#include <cstring>
#include <string_view>

#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"

namespace demi {
Class& box_class(Type type) { return jdk::box_of(type).klass.get(); }

Object* box(Thread& thread, Type type, Value value) {
  if (type == Type::kVoid) return nullptr;
  if (type == Type::kRef) return value.as_ref;
  const jdk::Box& kind = jdk::box_of(type);
  Class* klass = kind.klass.initialized(thread);
  Object* object = klass != nullptr ? new_instance(thread, *klass) : nullptr;
  if (object != nullptr) store_value(object, kind.value.offset(), type, value);
  return object;
}

BoxCache box_cache(Type type) {
  auto cache_in = [](auto& holder, int32_t low) {
    const Class& klass = holder.get();
    return BoxCache{klass.is_initialized() ? as_array(holder.boxes.get(klass.mirror)) : nullptr, low};
  };
  switch (type) {
    case Type::kByte: return cache_in(jdk::byte_cache, INT8_MIN);
    case Type::kChar: return cache_in(jdk::char_cache, 0);
    case Type::kShort: return cache_in(jdk::short_cache, INT8_MIN);
    case Type::kInt: return cache_in(jdk::int_cache, INT8_MIN);
    case Type::kLong: return cache_in(jdk::long_cache, INT8_MIN);
    default: return {};
  }
}

Object* cached_box(Type type, Value value) {
  auto [boxes, low] = box_cache(type);
  int64_t number = type == Type::kLong ? value.as_long : value.as_int;
  bool is_cached = boxes != nullptr && number >= low && number < int64_t{low} + boxes->length;
  return is_cached ? boxes->get(static_cast<int32_t>(number - low)) : nullptr;
}

Type unbox(Object* object, Value& value) {
  const jdk::Box* kind = object != nullptr ? jdk::box_of(*object->klass) : nullptr;
  if (kind == nullptr) return Type::kVoid;
  value = load_value(object, kind->value.offset(), kind->type);
  return kind->type;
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
