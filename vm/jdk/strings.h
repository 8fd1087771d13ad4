// Making, reading and interning java.lang.String objects.
#pragma once

#include <string>
#include <string_view>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

// A string's characters where they lie in the heap, so valid only until something may collect.
struct StringView {
  explicit StringView(Object* string);
  char16_t operator[](int32_t index) const {
    return is_latin1 ? bytes[index] : reinterpret_cast<const char16_t*>(bytes)[index];
  }

  const uint8_t* bytes;
  int32_t length;
  bool is_latin1;
};

// `text` is UTF-8, standard or modified. These return null with OutOfMemoryError pending if the heap is full.
Object* new_string(Thread& thread, std::string_view text);
Object* new_string(Thread& thread, std::u16string_view text);
// Wraps a filled byte array. Its characters must not all fit in Latin-1 unless `is_latin1`.
Object* new_string_of_bytes(Thread& thread, Object* bytes, bool is_latin1);

// For people and for the operating system.
std::string to_utf8(Object* string);
// For comparing with the names in class files, and for JNI.
std::string to_modified_utf8(Object* string);

// The table holds its strings weakly.
Object* intern(Thread& thread, std::string_view text);
// Never collects.
Object* intern(Object* string);

}  // namespace demi
