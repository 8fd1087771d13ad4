// Reading the values of flags. At a bad one, those named parse_ throw UsageError and those named read_ give nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/launcher/argument_text.h"
#include "tools/launcher/command_line.h"

namespace demi {

uint64_t parse_number(std::string_view text, uint64_t least, uint64_t most);
// "512k", "64m", "2g".
std::optional<size_t> read_size(std::string_view text);
size_t parse_size(std::string_view text, size_t least = 0, size_t most = SIZE_MAX);
std::optional<double> read_real(std::string_view text);
double parse_percentage(std::string_view text);
// The position of the text among `names`.
template <typename Choice = size_t>
Choice parse_choice(std::string_view text, const std::vector<std::string_view>& names) {
  auto found = std::ranges::find(names, text);
  if (found == names.end()) throw UsageError("expected one of " + join(names, ", "));
  return static_cast<Choice>(found - names.begin());
}

size_t parse_heap_limit(std::string_view text);
// In units of `unit` bytes. Zero is the default size.
size_t parse_stack_size(std::string_view text, size_t unit);

}  // namespace demi
