// Arrays of plain values as the parts of a cache entry, which are 8-aligned.
#pragma once

#include <span>
#include <string_view>

namespace demi {

std::string_view bytes_of_values(const auto& values) {
  auto bytes = std::as_bytes(std::span(values));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string_view bytes_of_value(const auto& value) { return bytes_of_values(std::span(&value, 1)); }

template <typename T>
std::span<const T> values_in(std::string_view part) {
  return {reinterpret_cast<const T*>(part.data()), part.size() / sizeof(T)};
}

}  // namespace demi
