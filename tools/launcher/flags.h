// The tables of flags, which both the parser and --help read.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tools/launcher/command_line.h"

namespace demi {

struct Flag {
  enum class Form : uint8_t {
    kPlain,
    // The value follows "=", or is the next argument.
    kValue,
    // The value is the rest of the argument.
    kPrefix,
    // -XX:+Name or -XX:-Name. The value is the sign.
    kSwitch,
    // -XX:Name=value
    kSetting,
  };
  // Separated by spaces. A row with no names is a heading.
  std::string_view names;
  Form form = Form::kPlain;
  std::string_view value_name{};
  // A flag with none is left out of --help.
  std::string_view help{};
  // Throws UsageError at a bad value. It is given the name as it was written.
  void (*apply)(CommandLine& line, const std::string& name, const std::string& value) = nullptr;
};

#define DEMI_APPLY(...)                                                            \
  []([[maybe_unused]] CommandLine& line, [[maybe_unused]] const std::string& name, \
     [[maybe_unused]] const std::string& value) { __VA_ARGS__; }

inline constexpr std::string_view kNoDebugger =
    "JVMTI agents and debuggers are not supported; debug with java, or profile with demi-lab profile";

// In each table the first row that matches is taken.
std::span<const Flag> plain_flags();
// Those that start with -XX:.
std::span<const Flag> hotspot_flags();
std::string help_text();
// For --list-strategies: a line for each, of its name, description and forms, with tabs between.
std::string strategies_text();

}  // namespace demi
