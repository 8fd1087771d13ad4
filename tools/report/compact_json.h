// Records to JSON text without spaces and back, with no tree of values in between. A real program's report has millions
// of values, and the library's tree of them takes longer to build than the program to run.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/report/json.h"

namespace demi::report {

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

// The text that the library would write.
template <class T>
void write_compact(std::string& text, const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    text += value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    text += std::to_string(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\'; };
    if (std::ranges::all_of(value, is_plain)) {
      ((text += '"') += value) += '"';
    } else {
      text.append(dump(value, -1)).pop_back();
    }
  } else if constexpr (List<T>) {
    text += '[';
    for (const auto& element : value) {
      if (&element != value.data()) text += ',';
      write_compact(text, element);
    }
    text += ']';
  } else {
    char separator = '{';
    for_each_member(value, [&](std::string_view key, const auto& member) {
      (((text += std::exchange(separator, ',')) += '"') += key) += "\":";
      write_compact(text, member);
    });
    text += '}';
  }
}

inline bool skip(std::string_view& text, std::string_view expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(expected.size());
  return true;
}

// Takes the value off the front of the text. It fails unless the text is just as write_compact() writes it.
template <class T>
bool read_compact(std::string_view& text, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = skip(text, "true");
    return value || skip(text, "false");
  } else if constexpr (std::is_integral_v<T>) {
    auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    text.remove_prefix(end - text.data());
    return error == std::errc();
  } else if constexpr (std::is_same_v<T, std::string>) {
    size_t end = 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    if (end >= text.size() || text[0] != '"') return false;
    value = text.substr(1, end - 1);
    if (value.find('\\') != std::string::npos) Json::parse(text.substr(0, end + 1)).get_to(value);
    text.remove_prefix(end + 1);
    return true;
  } else if constexpr (List<T>) {
    if (skip(text, "[]")) return true;
    while (skip(text, value.empty() ? "[" : ",")) {
      if (!read_compact(text, value.emplace_back())) return false;
    }
    return !value.empty() && skip(text, "]");
  } else {
    bool is_read = true;
    const char* separator = "{\"";
    for_each_member(value, [&](std::string_view key, auto& member) {
      is_read = is_read && skip(text, std::exchange(separator, ",\"")) && skip(text, key) && skip(text, "\":") &&
                read_compact(text, member);
    });
    return is_read && skip(text, "}");
  }
}

}  // namespace demi::report
