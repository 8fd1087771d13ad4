// Whether names and descriptors are well formed (JVMS 4.2 and 4.3).
#pragma once

#include <string_view>

namespace demi {

inline constexpr int kMaxDimensions = 255;

// JVMS 4.4.7. Before Java 1.4 a character could take more bytes than it needs.
bool is_modified_utf8(std::string_view text, bool allow_overlong = false);

// Before Java 5 a name was made of Java's identifiers, between slashes. Only its ASCII characters are judged.
bool is_old_style_name(std::string_view name);

bool is_field_name(std::string_view name);
bool is_method_name(std::string_view name);
// "java/lang/String", and not an array.
bool is_class_name(std::string_view name);
bool is_field_descriptor(std::string_view descriptor);
// It does not count the parameters.
bool is_method_descriptor(std::string_view descriptor);

// Calls `visit(std::string_view)` for each class that a well-formed descriptor of either kind names.
template <typename Visit>
void for_each_class_name(std::string_view descriptor, Visit visit) {
  for (size_t end = 0, start = 0; (start = descriptor.find('L', end)) != std::string_view::npos;) {
    end = descriptor.find(';', start);
    visit(descriptor.substr(start + 1, end - start - 1));
  }
}

inline bool is_class_or_array_name(std::string_view name) {
  return name.starts_with('[') ? is_field_descriptor(name) : is_class_name(name);
}

}  // namespace demi
