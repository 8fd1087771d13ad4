// Text for the JDK's tools, and for the programs that parse what those print.
#pragma once

#include <array>
#include <charconv>
#include <cstdio>
#include <string>

namespace demi {

template <typename... Arguments>
std::string formatted(const char* format, Arguments... arguments) {
  std::string text(std::snprintf(nullptr, 0, format, arguments...), '\0');
  std::snprintf(text.data(), text.size() + 1, format, arguments...);
  return text;
}

// With a point, whatever the locale. If no number of places is given, it has as many as it needs.
std::string decimal(double value, auto... places) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, places...).ptr};
}

}  // namespace demi
