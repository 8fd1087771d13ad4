// Reading java.lang.String objects.
#pragma once

#include <string>
#include <string_view>

#include "runtime/objects/object.h"

namespace demi {

inline constexpr int8_t kLatin1 = 0;
inline constexpr int8_t kUtf16 = 1;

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
// The same, as bytes.
std::string_view bytes_of(Object* string);

// For people and for the operating system.
std::string to_utf8(Object* string);
// For comparing with the names in class files, and for JNI.
std::string to_modified_utf8(Object* string);

}  // namespace demi
