#include "tools/launcher/tunable_flags.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <type_traits>
#include <utility>

#include "runtime/base/concat.h"
#include "runtime/base/tunables.h"
#include "tools/launcher/flag_values.h"
#include "vm/diagnostics/formatting.h"

namespace demi {
namespace {

Tunable::Range between(double least, double most) { return {least, most, false}; }
Tunable::Range powers_of_two(double least, double most) { return {least, most, true}; }

// As the flag would take it.
std::string value_text(const Tunable& tunable, double value) {
  auto whole = static_cast<size_t>(value);
  for (auto [unit, suffix] : {std::pair{kMiB, "m"}, std::pair{kKiB, "k"}}) {
    if (tunable.is_whole && whole >= unit && whole % unit == 0) return std::to_string(whole / unit) + suffix;
  }
  return decimal(value);
}

std::string range_text(const Tunable& tunable, std::string_view separator) {
  return concat({value_text(tunable, tunable.range.least), separator, value_text(tunable, tunable.range.most)});
}

double parse_value(const Tunable& tunable, std::string_view text) {
  const Tunable::Range& range = tunable.range;
  std::optional<double> value = tunable.is_whole ? std::optional<double>(read_size(text)) : read_real(text);
  if (value >= range.least && value <= range.most &&
      (!range.has_only_powers_of_two || std::has_single_bit(static_cast<size_t>(*value)))) {
    return *value;
  }
  const char* kind = range.has_only_powers_of_two ? "power of two" : tunable.is_whole ? "whole number" : "number";
  throw UsageError(concat({"expected a ", kind, " from ", range_text(tunable, " to ")}));
}

std::optional<Tunable> find_tunable(std::string_view flag) {
  std::vector<Tunable> all = all_tunables();
  auto found = std::ranges::find(all, flag, &Tunable::flag);
  return found != all.end() ? std::optional(*found) : std::nullopt;
}

void set_tunable(CommandLine& line, const std::string& name, const std::string& value) {
  Tunable tunable = *find_tunable(name);
  line.tunables[std::string(tunable.variable)] = parse_value(tunable, value);
}

}  // namespace

std::string Tunable::flag() const {
  std::string name = concat({"--", variable});
  std::ranges::replace(name, '_', '-');
  return name;
}

// It is code and no table, whose pointers every start would have to relocate.
std::vector<Tunable> all_tunables() {
  std::vector<Tunable> all;
  std::string_view group;
  auto add = [&](const char* variable, bool is_whole, double initial, Tunable::Range range, const char* text) {
    all.push_back({group, variable, is_whole, initial, range, text});
  };
#define TUNABLE_GROUP(title) group = title;
#define TUNABLE(name, initial, range, text) \
  add(#name, std::is_integral_v<decltype(tunables::name)>, initial, range, text);
#include "runtime/base/tunables.def"
#undef TUNABLE
#undef TUNABLE_GROUP
  return all;
}

const Flag* find_tunable_flag(std::string_view name) {
  static constexpr Flag kFlag{"", Flag::Form::kValue, "a number", "", set_tunable};
  return find_tunable(name) ? &kFlag : nullptr;
}

std::string tunables_text() {
  constexpr size_t kRangeColumn = 40;
  constexpr size_t kTextColumn = 56;
  std::string text =
      "Each flag is shown with its default and its range. A value may change speed or size, but never a result.\n"
      "A whole number may end in k or m, for 1024 or 1048576 times as much.\n";
  std::string_view group;
  for (const Tunable& tunable : all_tunables()) {
    if (std::exchange(group, tunable.group) != tunable.group) text += concat({"\n", group, ":\n"});
    std::string row = concat({"  ", tunable.flag(), "=", value_text(tunable, tunable.initial)});
    row.resize(std::max(row.size() + 1, kRangeColumn), ' ');
    row += range_text(tunable, "..");
    row.resize(std::max(row.size() + 1, kTextColumn), ' ');
    text += concat({row, tunable.text, tunable.range.has_only_powers_of_two ? " A power of two.\n" : "\n"});
  }
  return text;
}

}  // namespace demi
