// What the user asked for on the command line, in argument files and in the environment.
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "jit/options.h"
#include "runtime/base/machine.h"
#include "tools/launcher/out_of_memory.h"
#include "tools/launcher/tagged_log.h"
#include "tools/report/report.h"
#include "vm/options.h"

namespace demi {

// A mistake in the request. Its message names the cause and the cure.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// kClass, kJar and kModule are numbered as the library's LauncherHelper numbers them.
enum class Action : uint8_t {
  kNone,
  kClass,
  kJar,
  kModule,
  kSource,
  kHelp,
  kHelpOnStderr,
  kListStrategies,
  kListTunables,
  kClearCache,
  kVersion,
  kPrintHome,
  kMakeHome
};
// demi's own names the JDK's folder. The others are java's: three lines, or one.
enum class VersionForm : uint8_t { kOwn, kJava, kJavaLine };
// What is answered in place of the action.
enum class Query : uint8_t { kNone, kListModules, kDescribeModule, kValidateModules };
enum class Execution : uint8_t { kInterpreted, kMixed, kCompiled };

struct CommandLine {
  Action action = Action::kNone;
  // The class, jar, module or source file.
  std::string target;
  std::vector<std::string> program_arguments;
  bool is_jar = false;
  bool is_source_forced = false;
  bool is_dry_run = false;
  std::optional<std::string> class_path;

  Query query = Query::kNone;
  std::string described_module;
  // The -XshowSettings flag, whole.
  std::string shown_settings;
  // Where the version is printed, if at all.
  FILE* version_stream = nullptr;
  VersionForm version_form = VersionForm::kOwn;
  bool diagnoses = false;
  bool prints_launch = false;
  // If so, the flags among the arguments, each as one word, but for those that say what to run or give the class path.
  std::vector<std::string> given_flags;

  VmOptions vm;
  MachineOptions machine;
  jit::Options jit;
  report::Options report;
  std::vector<LogOutput> logs;
  OutOfMemoryActions out_of_memory;
  Execution execution = Execution::kMixed;
  // By the name of the variable.
  std::map<std::string, double> tunables;
  std::optional<size_t> record_limit;
  bool enable_preview = false;
  bool count_sites = false;
  bool use_cache = true;
  // Nothing if --saved-code is not given.
  std::optional<bool> wants_saved_code;
  bool raises_file_limit = true;
  bool starts_management_agent = false;
  // What follows -agentlib:jdwp=, which only jshell's engine may have.
  std::optional<std::string> debugger;
  // Lines for standard error.
  std::vector<std::string> notes;
  // For standard output: a line for each compile command before "quiet".
  std::string echoed_commands;
  bool echoes_commands = true;

  // These matter only until all flags are read.
  MachineOptions fractions;
  std::string flags_file;
  bool expands_files = true;
  bool ignores_unknown_flags = false;
  std::vector<std::string> unknown_flags;
  std::vector<std::string> ignored_flags;
  // By name.
  std::map<std::string, std::string> refused_flags;

  void set_property(const std::string& key, const std::string& value) { vm.properties.emplace_back(key, value); }
};

// Gives the text of the flags that are built into the JDK. It is told the folder that --jdk names, if any.
using BuiltInFlags = std::function<std::string(const std::string& requested_jdk)>;

// `arguments` leaves out the program's name. Of two flags that disagree the later wins, in this order: the file of
// -XX:Flags, those built in, JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS unless this is a tool such as javac, the arguments,
// _JAVA_OPTIONS.
CommandLine parse_command_line(std::span<const std::string> arguments, const BuiltInFlags& built_in = {},
                               bool is_tool = false);

// Whether the run uses and keeps saved profiles and code. `is_watched` is as in vm/startup/cache.h.
bool uses_saved_code(const CommandLine& line, bool is_watched);

// "lib/*" stands for the jars in lib, by name.
std::string expand_class_path(const std::string& path);

// For --print-launch: entries of the form "KIND=TEXT", each ended by a zero byte. docs/launcher.md has the kinds.
std::string launch_text(const CommandLine& line);

}  // namespace demi
