// System.arraycopy() and java.lang.reflect.Array.
#include "vm/objects/arrays.h"

#include <algorithm>
#include <string>

#include "runtime/heap/bulk.h"
#include "runtime/records/names.h"
#include "vm/classfile/descriptors.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

std::string element_words(const Array* array) {
  Type type = array->klass->element_type;
  return std::string(type == Type::kRef ? "object array" : keyword_of(type));
}

std::string type_problem(const Array* source, const Array* target) {
  if (!source->klass->is_array()) return "source type " + source->klass->java_name() + " is not an array";
  if (!target->klass->is_array()) return "destination type " + target->klass->java_name() + " is not an array";
  return "type mismatch: can not copy " + element_words(source) + "[] into " + element_words(target) + "[]";
}

std::string range_problem(const Array* source, int64_t from, const Array* target, int64_t to, int64_t count) {
  auto outside = [](const char* what, int64_t index, const Array* array) {
    return what + (" index " + std::to_string(index)) + " out of bounds for " + element_words(array) + "[" +
           std::to_string(array->length) + "]";
  };
  if (from < 0) return outside("source", from, source);
  if (to < 0) return outside("destination", to, target);
  if (count < 0) return "length " + std::to_string(count) + " is negative";
  if (from + count > source->length) return outside("last source", from + count, source);
  return outside("last destination", to + count, target);
}

std::string element_problem(const Class& source, const Class& target) {
  if (!target.is_subtype_of(source)) {
    return "type mismatch: can not copy " + source.java_name() + "[] into " + target.java_name() + "[]";
  }
  return "element type mismatch: can not cast one of the elements of " + source.java_name() +
         "[] to the type of the destination array, " + target.java_name();
}

[[gnu::noinline]] void copy_checked(Thread& thread, Array* source, int32_t from, Array* target, int32_t to,
                                    int32_t count) {
  const Class& offered = *source->klass->component;
  const Class& wanted = *target->klass->component;
  if (!in_pieces<copy_fitting>(thread, source, from, target, to, count)) {
    throw_new(thread, jdk::array_store_exception, "arraycopy: " + element_problem(offered, wanted));
  }
}

bool have_same_elements(const Array* source, const Array* target) {
  return source->klass->is_array() && source->klass->element_type == target->klass->element_type;
}

[[gnu::cold, gnu::noinline]] void refuse_copy(Thread& thread, Array* source, int32_t from, Array* target, int32_t to,
                                              int32_t count) {
  if (source == nullptr || target == nullptr) {
    throw_null_pointer(thread);
  } else if (!have_same_elements(source, target)) {
    throw_new(thread, jdk::array_store_exception, "arraycopy: " + type_problem(source, target));
  } else {
    throw_new(thread, jdk::array_index_out_of_bounds_exception,
              "arraycopy: " + range_problem(source, from, target, to, count));
  }
}

bool check_array(Thread& thread, Array* array) {
  if (array != nullptr && array->klass->is_array()) return true;
  array == nullptr ? throw_null_pointer(thread)
                   : throw_new(thread, jdk::illegal_argument_exception, "Argument is not an array");
  return false;
}

// The element's offset, or zero with an exception pending.
size_t locate(Thread& thread, Array* array, int32_t index) {
  if (!check_array(thread, array)) return 0;
  if (index >= 0 && index < array->length) {
    return kArrayDataOffset + (static_cast<size_t>(index) << size_shift(array->klass->element_type));
  }
  throw_new(thread, jdk::array_index_out_of_bounds_exception);
  return 0;
}

void refuse_type(Thread& thread) { throw_new(thread, jdk::illegal_argument_exception, "argument type mismatch"); }

int32_t get_length(Thread& thread, Array* array) { return check_array(thread, array) ? array->length : 0; }

Object* get_boxed(Thread& thread, Array* array, int32_t index) {
  size_t offset = locate(thread, array, index);
  if (offset == 0) return nullptr;
  Type type = array->klass->element_type;
  return box(thread, type, load_value(array, offset, type));
}

template <Type type>
Value get_as(Thread& thread, Array* array, int32_t index) {
  size_t offset = locate(thread, array, index);
  if (offset == 0) return 0;
  Value value = load_value(array, offset, array->klass->element_type);
  if (!widen(array->klass->element_type, type, value)) refuse_type(thread);
  return value;
}

void set_primitive(Thread& thread, Array* array, int32_t index, Type type, Value value) {
  size_t offset = locate(thread, array, index);
  if (offset == 0) return;
  if (!widen(type, array->klass->element_type, value)) return refuse_type(thread);
  store_value(array, offset, array->klass->element_type, value);
}

template <Type type>
void set_as(Thread& thread, Array* array, int32_t index, Value value) {
  set_primitive(thread, array, index, type, value);
}

void set_boxed(Thread& thread, Array* array, int32_t index, Object* element) {
  if (locate(thread, array, index) == 0) return;
  if (array->klass->element_type != Type::kRef) {
    Value value{};
    Type type = unbox(element, value);
    set_primitive(thread, array, index, type, value);
  } else if (element == nullptr || element->is_instance_of(*array->klass->component)) {
    array->set(index, element);
  } else {
    throw_new(thread, jdk::illegal_argument_exception, "array element type mismatch");
  }
}

Class* array_class_for(Thread& thread, Class* component, int dimensions) {
  if (component == nullptr) return throw_null_pointer(thread);
  if (component->type == Type::kVoid || dimensions_of(*component) + dimensions > kMaxDimensions) {
    return throw_new(thread, jdk::illegal_argument_exception);
  }
  for (int i = 0; i < dimensions; ++i) component = &array_class_of(*component);
  return component;
}

Array* make_array(Thread& thread, Class* component, int32_t length) {
  Class* klass = array_class_for(thread, component, 1);
  return klass != nullptr ? new_array(thread, *klass, length) : nullptr;
}

Array* make_multi_array(Thread& thread, Class* component, Array* lengths) {
  if (lengths == nullptr) return throw_null_pointer(thread);
  if (lengths->length == 0 || lengths->length > kMaxDimensions) {
    return throw_new(thread, jdk::illegal_argument_exception, "Wrong number of dimensions");
  }
  std::vector<int32_t> unmoving(lengths->data<int32_t>(), lengths->data<int32_t>() + lengths->length);
  Class* klass = array_class_for(thread, component, lengths->length);
  return klass != nullptr ? new_multi_array(thread, *klass, unmoving) : nullptr;
}

#define DEMI_ACCESSORS(Name, c_type) \
  builtin<get_as<Type::k##Name>>("get" #Name), builtin<set_as<Type::k##Name>>("set" #Name),
constexpr BuiltinMethod kArrayMethods[] = {builtin<get_length>("getLength"),
                                           builtin<get_boxed>("get"),
                                           builtin<set_boxed>("set"),
                                           builtin<make_array>("newArray"),
                                           builtin<make_multi_array>("multiNewArray"),
                                           DEMI_PRIMITIVE_TYPES(DEMI_ACCESSORS)};
#undef DEMI_ACCESSORS
const BuiltinTable kArray(jdk::reflect_array, kArrayMethods);

constexpr BuiltinMethod kSystemMethods[] = {builtin<copy_array>("arraycopy")};
const BuiltinTable kSystem(jdk::system, kSystemMethods);

}  // namespace

Array* new_byte_array(Thread& thread, std::span<const uint8_t> bytes) {
  if (bytes.data() == nullptr) return nullptr;
  Array* array = new_array(thread, primitive_array_class(Type::kByte), static_cast<int32_t>(bytes.size()));
  if (array != nullptr) std::ranges::copy(bytes, array->data<uint8_t>());
  return array;
}

bool copy_fitting(Pieces& pieces, Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  // Each test reads the element's header, and so a line of the cache.
  constexpr size_t kBytesPerTest = 64;
  auto [begin, end] = pieces.next(count, kBytesPerTest);
  std::span<Ref> elements(source->data<Ref>() + from + begin, end - begin);
  Ref* place = target->data<Ref>() + to + begin;
  const Class& wanted = *target->klass->component;
  bool all_fit = true;
  Cards::store_in_bulk(place, elements.size_bytes(), [&] {
    const Class* fitting = &wanted;
    for (Object* element : elements) {
      if (element != nullptr && element->klass != fitting) [[unlikely]] {
        fitting = element->klass;
        all_fit = fitting->is_subtype_of(wanted);
        if (!all_fit) return;
      }
      *place++ = element;
    }
  });
  return all_fit || pieces.finish(false);
}

void copy_array(Thread& thread, Array* source, int32_t from, Array* target, int32_t to, int32_t count) {
  if (source == nullptr || target == nullptr || !have_same_elements(source, target) || (from | to | count) < 0 ||
      count > source->length - from || count > target->length - to) {
    return refuse_copy(thread, source, from, target, to, count);
  }
  Type type = source->klass->element_type;
  if (type == Type::kRef && !source->is_instance_of(*target->klass)) {
    return copy_checked(thread, source, from, target, to, count);
  }
  auto bytes = [&](int32_t elements) { return static_cast<size_t>(elements) << size_shift(type); };
  move_bytes(thread, source, kArrayDataOffset + bytes(from), target, kArrayDataOffset + bytes(to), bytes(count),
             type == Type::kRef);
}

}  // namespace demi
