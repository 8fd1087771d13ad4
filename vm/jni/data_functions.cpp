// JNI: fields, arrays, strings and direct buffers.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "runtime/heap/bulk.h"
#include "runtime/records/unicode.h"
#include "vm/jni/functions.h"
#include "vm/library/jdk.h"
#include "vm/objects/arrays.h"
#include "vm/objects/boxing.h"
#include "vm/objects/buffers.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"

namespace demi {
namespace {

Object* base_of(Object* object, const Field& field) { return field.is_static() ? field.holder->mirror.get() : object; }

Value get_field(Thread& /*thread*/, Object* object, Field& field) {
  return load_value(base_of(object, field), field.offset, field.type());
}

template <typename T>
void set_field(Thread& /*thread*/, Object* object, Field& field, T value) {
  store_value(base_of(object, field), field.offset, field.type(), narrow(field.type(), value));
  if (field.is_volatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
}

// Memory that native code gives back through a Release function. It copies from a place: see bulk.h.
void* lend(Thread& thread, Object* base, uintptr_t offset, size_t bytes, jboolean* is_copy) {
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  void* copy = std::malloc(std::max<size_t>(bytes, 1));
  if (copy == nullptr) return throw_out_of_memory(thread, "no native memory is left");
  move_bytes(thread, base, offset, nullptr, reinterpret_cast<uintptr_t>(copy), bytes);
  return copy;
}

void* lend(Thread& thread, const void* source, size_t bytes, jboolean* is_copy) {
  return lend(thread, nullptr, reinterpret_cast<uintptr_t>(source), bytes, is_copy);
}

template <typename T>
void take_back(JNIEnv* /*env*/, jstring /*string*/, const T* characters) {
  std::free(const_cast<T*>(characters));
}

bool check_region(Thread& thread, KnownClass& exception, jsize start, jsize count, int32_t length) {
  if (start >= 0 && count >= 0 && count <= length - start) return true;
  throw_new(thread, exception,
            "Array region " + std::to_string(start) + ".." + std::to_string(int64_t{start} + count) +
                " out of bounds for length " + std::to_string(length));
  return false;
}

size_t bytes_in(const Array* array, jsize count) {
  return static_cast<size_t>(count) << size_shift(array->klass->element_type);
}

bool check_region(Thread& thread, const Array* array, jsize start, jsize count) {
  return check_region(thread, jdk::array_index_out_of_bounds_exception, start, count, array->length);
}

void get_region(Thread& thread, Array* array, jsize start, jsize count, void* buffer) {
  if (!check_region(thread, array, start, count) || count == 0) return;
  move_bytes(thread, array, kArrayDataOffset + bytes_in(array, start), nullptr, reinterpret_cast<uintptr_t>(buffer),
             bytes_in(array, count));
}

void set_region(Thread& thread, Array* array, jsize start, jsize count, const void* buffer) {
  if (!check_region(thread, array, start, count) || count == 0) return;
  move_bytes(thread, nullptr, reinterpret_cast<uintptr_t>(buffer), array, kArrayDataOffset + bytes_in(array, start),
             bytes_in(array, count));
}

void* get_elements(Thread& thread, Array* array, jboolean* is_copy) {
  return lend(thread, array, kArrayDataOffset, bytes_in(array, array->length), is_copy);
}

void release_elements(Thread& thread, Array* array, void* elements, jint mode) {
  if (mode != JNI_ABORT) set_region(thread, array, 0, array->length, elements);
  if (mode != JNI_COMMIT) std::free(elements);
}

void* get_critical(Thread& thread, Array* array, jboolean* is_copy) {
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  enter_critical(thread);
  return array->data<char>();
}

void release_critical(Thread& thread, jarray /*array*/, void* /*elements*/, jint /*mode*/) { leave_critical(thread); }

jsize array_length(Thread& /*thread*/, Array* array) { return array->length; }

template <Type type>
Array* new_primitive_array(Thread& thread, jsize length) {
  return new_array(thread, primitive_array_class(type), length);
}

Array* new_object_array(Thread& thread, jsize length, Class& component, jobject initial) {
  return new_filled_array(thread, component, length, [&](int) { return object_of(initial); });
}

Object* get_element(Thread& thread, Array* array, jsize index) {
  return index >= 0 && index < array->length ? array->get(index) : throw_array_index(thread, index, array->length);
}

void set_element(Thread& thread, Array* array, jsize index, Object* element) {
  if (index < 0 || index >= array->length) {
    throw_array_index(thread, index, array->length);
  } else if (element != nullptr && !element->is_instance_of(*array->klass->component)) {
    throw_new(thread, jdk::array_store_exception, element->klass->java_name());
  } else {
    array->set(index, element);
  }
}

Object* string_of_chars(Thread& thread, const jchar* characters, jsize length) {
  return new_string(thread, std::u16string_view(reinterpret_cast<const char16_t*>(characters), length));
}

Object* string_of_utf8(Thread& thread, const char* text) {
  return text != nullptr ? new_string(thread, text) : nullptr;
}
jsize string_length(Thread& /*thread*/, Object* string) { return StringView(string).length; }

void append_piece(Pieces& pieces, Object* string, jsize start, jsize count, std::u16string* text) {
  StringView view(string);
  auto [at, end] = pieces.next(count, sizeof(jchar));
  text->resize(end);
  for (; at < end; ++at) (*text)[at] = view[start + static_cast<jsize>(at)];
}

std::u16string substring(Thread& thread, Object* string, jsize start, jsize count) {
  std::u16string text;
  if (check_region(thread, jdk::string_index_out_of_bounds_exception, start, count, StringView(string).length)) {
    text.reserve(count);
    in_pieces<append_piece>(thread, string, start, count, &text);
  }
  return text;
}

std::string encode_region(Thread& thread, Object* string, jsize start, jsize count) {
  std::u16string text = substring(thread, string, start, count);
  return outside_heap(thread, text.size(), [&] { return to_modified_utf8(text); });
}

std::string encode(Thread& thread, Object* string) {
  jsize length = StringView(string).length;
  return static_cast<size_t>(length) <= kPieceBytes ? to_modified_utf8(string)
                                                    : encode_region(thread, string, 0, length);
}

size_t utf8_length(Thread& thread, Object* string) { return encode(thread, string).size(); }

void* get_chars(Thread& thread, Object* string, jboolean* is_copy) {
  std::u16string text = substring(thread, string, 0, StringView(string).length);
  return lend(thread, text.c_str(), (text.size() + 1) * sizeof(jchar), is_copy);
}

void* get_utf8(Thread& thread, Object* string, jboolean* is_copy) {
  if (string == nullptr) return nullptr;
  std::string text = encode(thread, string);
  return lend(thread, text.c_str(), text.size() + 1, is_copy);
}

void get_string_region(Thread& thread, Object* string, jsize start, jsize count, jchar* buffer) {
  std::u16string text = substring(thread, string, start, count);
  outside_heap(thread, text.size(), [&] { std::ranges::copy(text, buffer); });
}

void get_utf8_region(Thread& thread, Object* string, jsize start, jsize count, char* buffer) {
  std::string text = encode_region(thread, string, start, count);
  if (buffer == nullptr || thread.has_exception()) return;
  outside_heap(thread, text.size(), [&] { std::memcpy(buffer, text.c_str(), text.size() + 1); });
}

bool is_direct(Object* buffer) { return buffer != nullptr && jdk::direct_buffer.is_supertype_of(*buffer->klass); }
void* address_of_buffer(Thread& /*thread*/, Object* buffer) {
  return is_direct(buffer) ? at_address<void>(jdk::buffer.address.get(buffer)) : nullptr;
}
jlong capacity_of_buffer(Thread& /*thread*/, Object* buffer) {
  return is_direct(buffer) ? jdk::buffer.capacity.get(buffer) : -1;
}

}  // namespace

void add_data_functions(JniTable& table) {
#define DEMI_FIELDS(Name, type)                         \
  table.Get##Name##Field = Jni<get_field>::entry;       \
  table.GetStatic##Name##Field = Jni<get_field>::entry; \
  table.Set##Name##Field = Jni<set_field<type>>::entry; \
  table.SetStatic##Name##Field = Jni<set_field<type>>::entry;
#define DEMI_ARRAYS(Name, type)                                            \
  table.New##Name##Array = Jni<new_primitive_array<Type::k##Name>>::entry; \
  table.Get##Name##ArrayElements = Jni<get_elements>::entry;               \
  table.Release##Name##ArrayElements = Jni<release_elements>::entry;       \
  table.Get##Name##ArrayRegion = Jni<get_region>::entry;                   \
  table.Set##Name##ArrayRegion = Jni<set_region>::entry;
  DEMI_PRIMITIVE_TYPES(DEMI_FIELDS)
  DEMI_FIELDS(Object, Object*)
  DEMI_PRIMITIVE_TYPES(DEMI_ARRAYS)
#undef DEMI_FIELDS
#undef DEMI_ARRAYS
  table.GetArrayLength = Jni<array_length>::entry;
  table.NewObjectArray = Jni<new_object_array>::entry;
  table.GetObjectArrayElement = Jni<get_element>::entry;
  table.SetObjectArrayElement = Jni<set_element>::entry;
  table.GetPrimitiveArrayCritical = Jni<get_critical>::entry;
  table.ReleasePrimitiveArrayCritical = Jni<release_critical>::entry;

  table.NewString = Jni<string_of_chars>::entry;
  table.NewStringUTF = Jni<string_of_utf8>::entry;
  table.GetStringLength = Jni<string_length>::entry;
  table.GetStringUTFLength = Jni<utf8_length>::entry;
  table.GetStringChars = table.GetStringCritical = Jni<get_chars>::entry;
  table.ReleaseStringChars = table.ReleaseStringCritical = take_back;
  table.GetStringUTFChars = Jni<get_utf8>::entry;
  table.ReleaseStringUTFChars = take_back;
  table.GetStringRegion = Jni<get_string_region>::entry;
  table.GetStringUTFRegion = Jni<get_utf8_region>::entry;

  table.NewDirectByteBuffer = Jni<new_direct_buffer>::entry;
  table.GetDirectBufferAddress = Jni<address_of_buffer>::entry;
  table.GetDirectBufferCapacity = Jni<capacity_of_buffer>::entry;
}

}  // namespace demi
