#include "jit/execution/late_objects.h"

#include <algorithm>

#include "runtime/heap/heap.h"
#include "runtime/threads/handles.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/loader/loader.h"
#include "vm/objects/exceptions.h"

namespace demi::jit {

Object* allocate_late(Thread& thread, Class& klass, int32_t array_length) {
  size_t bytes = klass.is_array() ? array_size(klass.element_type, array_length) : klass.instance_size;
  Object* object = try_allocate(thread, klass, bytes, array_length);
  if (object == nullptr) object = java_heap.allocate_from_reserve(klass, bytes, array_length);
  return object != nullptr ? object : throw_out_of_memory(thread);
}

void append_text(std::u16string& text, Type type, Value value) {
  if (type == Type::kChar) {
    text += static_cast<char16_t>(value.as_int);
  } else if (type == Type::kBoolean) {
    text += value.as_int != 0 ? u"true" : u"false";
  } else if (type != Type::kRef) {
    for (char digit : std::to_string(type == Type::kLong ? value.as_long : value.as_int)) text += digit;
  } else if (value.as_ref == nullptr) {
    text += u"null";
  } else {
    StringView view(value.as_ref);
    for (int32_t i = 0; i < view.length; ++i) text += view[i];
  }
}

Object* new_builder(Thread& thread, Class& klass, std::u16string_view text) {
  int8_t coder = std::ranges::all_of(text, [](char16_t each) { return each <= UINT8_MAX; }) ? kLatin1 : kUtf16;
  if (text.size() << coder >= INT32_MAX) return throw_out_of_memory(thread);
  auto count = static_cast<int32_t>(text.size());
  Handle bytes = new_handle(thread, allocate_late(thread, primitive_array_class(Type::kByte), count << coder));
  Object* builder = bytes ? allocate_late(thread, klass, 0) : nullptr;
  if (builder == nullptr) return nullptr;
  if (coder == kLatin1) std::ranges::copy(text, bytes.array()->data<uint8_t>());
  if (coder == kUtf16) std::ranges::copy(text, bytes.array()->data<char16_t>());
  jdk::abstract_string_builder.value.set(builder, bytes.get());
  jdk::abstract_string_builder.coder.set(builder, coder);
  jdk::abstract_string_builder.count.set(builder, count);
  return builder;
}

}  // namespace demi::jit
