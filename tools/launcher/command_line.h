// What the user asked for on the command line, in argument files and in the environment.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "jit/options.h"
#include "tools/report/report.h"
#include "vm/jdk/boot.h"

namespace demi {

// A mistake in the request. Its message names the cause and the cure.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// kJar and kModule are numbered as the library's LauncherHelper numbers them.
enum class Action : uint8_t { kNone, kClass, kJar, kModule, kSource, kHelp, kVersion, kVersionOnStderr };

struct CommandLine {
  Action action = Action::kNone;
  // The class, jar, module or source file.
  std::string target;
  std::vector<std::string> program_arguments;

  VmOptions vm;
  jit::Options jit;
  report::Options report;
  std::optional<std::string> class_path;
  bool is_source_forced = false;
  bool enable_preview = false;
  bool interpret_only = false;
  bool list_classes = false;
  bool count_sites = false;
  bool use_cache = true;
  bool show_version = false;
  // Lines for standard error.
  std::vector<std::string> notes;
  std::vector<std::string> ignored_flags;
};

// `arguments` leaves out the program's name. Reads JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS and CLASSPATH too.
CommandLine parse_command_line(std::span<const std::string> arguments);

}  // namespace demi
