// The grammar of names and descriptors.
#include "vm/classfile/descriptors.h"

#include <algorithm>
#include <bit>

namespace demi {
namespace {

// Removes one field descriptor from the front.
bool take_type(std::string_view& text) {
  size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMaxDimensions) return false;
  char letter = text[dimensions];
  text.remove_prefix(dimensions + 1);
  if (letter != 'L') return std::string_view("ZBCSIJFD").find(letter) != std::string_view::npos;
  size_t end = text.find(';');
  if (end == std::string_view::npos || !is_class_name(text.substr(0, end))) return false;
  text.remove_prefix(end + 1);
  return true;
}

bool is_reserved(char letter) { return letter == '.' || letter == ';' || letter == '['; }

}  // namespace

bool is_modified_utf8(std::string_view text, bool allow_overlong) {
  for (size_t at = 0; at < text.size();) {
    auto lead = static_cast<uint8_t>(text[at++]);
    if (lead == 0) return false;
    if (lead < 0x80) continue;
    int length = std::countl_one(lead);
    if (length != 2 && length != 3) return false;
    int unit = lead & (0x7f >> length);
    for (int left = length - 1; left > 0; --left, ++at) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      unit = unit << 6 | (text[at] & 0x3f);
    }
    bool is_shortest = length == 2 ? unit == 0 || unit >= 0x80 : unit >= 0x800;
    if (!is_shortest && !allow_overlong) return false;
  }
  return true;
}

bool is_old_style_name(std::string_view name) {
  auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, [&](char letter) {
    bool is_letter = ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || (letter & 0x80) != 0;
    return is_letter || is_digit(letter) || letter == '_' || letter == '$' || letter == '/';
  });
}

bool is_field_name(std::string_view name) {
  return !name.empty() && std::ranges::none_of(name, [](char letter) { return is_reserved(letter) || letter == '/'; });
}

bool is_method_name(std::string_view name) {
  if (name == "<init>" || name == "<clinit>") return true;
  return is_field_name(name) && std::ranges::none_of(name, [](char letter) { return letter == '<' || letter == '>'; });
}

bool is_class_name(std::string_view name) {
  char previous = '/';
  for (char letter : name) {
    if (is_reserved(letter) || (letter == '/' && previous == '/')) return false;
    previous = letter;
  }
  return previous != '/';
}

bool is_field_descriptor(std::string_view descriptor) { return take_type(descriptor) && descriptor.empty(); }

bool is_method_descriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return false;
  descriptor.remove_prefix(1);
  while (!descriptor.starts_with(')')) {
    if (!take_type(descriptor)) return false;
  }
  return descriptor == ")V" || is_field_descriptor(descriptor.substr(1));
}

}  // namespace demi
