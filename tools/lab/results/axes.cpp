// The names and values of what a comparison varies.
#include "tools/lab/results/axes.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace demi::lab {

std::optional<double> number_in(const std::string& value) {
  double number = 0;
  auto [rest, error] = std::from_chars(value.data(), value.data() + value.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  if (*rest == '\0') return number;
  size_t suffix = std::string_view("kKmMgG").find(*rest);
  if (suffix == std::string_view::npos || rest[1] != '\0') return std::nullopt;
  return std::ldexp(number, 10 * static_cast<int>(suffix / 2 + 1));
}

std::string name_of(const Words& axes, const Words& values) {
  Words words, flags;
  for (size_t i = 0; i < std::min(axes.size(), values.size()); ++i) {
    if (values[i].empty()) continue;
    if (axes[i] == kBenchmarkAxis || axes[i] == kVmAxis) {
      words.push_back(values[i]);
    } else {
      flags.push_back(axes[i] + "=" + values[i]);
    }
  }
  if (!flags.empty()) std::erase(words, kDemi);
  return words.empty() && flags.empty() ? kDemi : fmt::format("{}", fmt::join(words + flags, " "));
}

}  // namespace demi::lab
