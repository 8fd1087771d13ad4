// The three encodings of text: UTF-16 in Java strings, modified UTF-8 in class files and JNI, and UTF-8 outside.
#pragma once

#include <string>
#include <string_view>

namespace demi {

bool is_ascii(std::string_view text);

// Reads UTF-8 and modified UTF-8 alike. A malformed byte becomes U+FFFD.
std::u16string to_utf16(std::string_view text);
std::string to_modified_utf8(std::u16string_view text);
std::string to_utf8(std::u16string_view text);

// From either 8-bit encoding.
inline std::string to_modified_utf8(std::string_view text) { return to_modified_utf8(to_utf16(text)); }
inline std::string to_utf8(std::string_view text) { return to_utf8(to_utf16(text)); }

}  // namespace demi
