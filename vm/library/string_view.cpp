#include "vm/library/string_view.h"

#include "runtime/records/unicode.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

template <typename Encode>
std::string encode_string(Object* string, Encode encode) {
  StringView view(string);
  std::string_view bytes = bytes_of(string);
  if (!view.is_latin1) return encode(std::u16string_view(reinterpret_cast<const char16_t*>(view.bytes), view.length));
  if (is_ascii(bytes) && bytes.find('\0') == std::string_view::npos) return std::string(bytes);
  return encode(std::u16string(view.bytes, view.bytes + view.length));
}

}  // namespace

StringView::StringView(Object* string) : is_latin1(jdk::string.coder.get(string) == kLatin1) {
  Array* array = as_array(jdk::string.value.get(string));
  bytes = array->data<uint8_t>();
  length = is_latin1 ? array->length : array->length / 2;
}

std::string_view bytes_of(Object* string) {
  Array* bytes = as_array(jdk::string.value.get(string));
  return {bytes->data<char>(), static_cast<size_t>(bytes->length)};
}

std::string to_utf8(Object* string) {
  return encode_string(string, [](std::u16string_view text) { return to_utf8(text); });
}

std::string to_modified_utf8(Object* string) {
  return encode_string(string, [](std::u16string_view text) { return to_modified_utf8(text); });
}

}  // namespace demi
