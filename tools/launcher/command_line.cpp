#include "tools/launcher/command_line.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <utility>

#include "runtime/base/concat.h"
#include "runtime/base/files.h"
#include "runtime/base/memory_limits.h"
#include "runtime/records/names.h"
#include "tools/launcher/argument_text.h"
#include "tools/launcher/flags.h"
#include "tools/launcher/source_tree.h"
#include "tools/launcher/tunable_flags.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

constexpr size_t kMaxArgumentFile = 16 * kMiB;
constexpr std::string_view kHotSpotMark = "-XX:";
constexpr std::string_view kOptionsFileFlag = "-XX:VMOptionsFile=";

// Runs `step`, saying of a mistake where it was made.
template <typename Step>
auto in_context(const std::string& context, Step step) {
  try {
    return step();
  } catch (const UsageError& error) {
    throw UsageError(context + ": " + error.what());
  }
}

std::vector<std::string> read_words(const std::string& path, std::vector<std::string> (*split_text)(std::string_view)) {
  return in_context("cannot read the argument file " + path, [&] {
    std::optional<std::string> text = read_file(path, kMaxArgumentFile);
    if (!text) throw UsageError(errno == EFBIG ? "it is over the limit of 16 MiB" : std::strerror(errno));
    return split_text(*text);
  });
}

// Arguments in order. An @file is expanded when it is reached, and not within another.
class Arguments {
 public:
  Arguments(std::span<const std::string> given, const CommandLine& line) : given_(given), line_(line) {}

  std::optional<std::string> next() {
    while (expanded_.empty() && !given_.empty()) {
      const std::string& word = given_.front();
      given_ = given_.subspan(1);
      std::vector<std::string> words;
      if (word.starts_with("--source ")) {
        // The kernel passes all the flags of a #! line as one argument.
        words = split_option_variable(word);
      } else if (!line_.expands_files || !word.starts_with('@') || word == "@") {
        return word;
      } else if (word.starts_with("@@")) {
        return word.substr(1);
      } else {
        words = read_words(word.substr(1), split_argument_file);
      }
      expanded_.assign(words.begin(), words.end());
    }
    if (expanded_.empty()) return std::nullopt;
    std::string word = std::move(expanded_.front());
    expanded_.pop_front();
    return word;
  }

  std::vector<std::string> rest() const {
    std::vector<std::string> words(expanded_.begin(), expanded_.end());
    words.insert(words.end(), given_.begin(), given_.end());
    return words;
  }

 private:
  std::span<const std::string> given_;
  const CommandLine& line_;
  std::deque<std::string> expanded_;
};

// The value that `word` gives the flag under this name, or nothing if it is another flag.
std::optional<std::string> match(const Flag& flag, const std::string& name, const std::string& word, Arguments& more) {
  if (flag.form == Flag::Form::kSwitch) {
    bool is_it = word == "-XX:+" + name || word == "-XX:-" + name;
    return is_it ? std::optional(word.substr(kHotSpotMark.size(), 1)) : std::nullopt;
  }
  if (flag.form == Flag::Form::kSetting) {
    std::string start = "-XX:" + name + "=";
    return word.starts_with(start) ? std::optional(word.substr(start.size())) : std::nullopt;
  }
  if (name.empty() || !word.starts_with(name)) return std::nullopt;
  std::string rest = word.substr(name.size());
  // --deopt-stress-gap is no form of --deopt-stress.
  if (name.starts_with("--") && rest.starts_with('-')) return std::nullopt;
  if (flag.form == Flag::Form::kPrefix || (flag.form == Flag::Form::kPlain && rest.empty())) return rest;
  if (flag.form == Flag::Form::kPlain) return std::nullopt;
  if (rest.starts_with('=')) return rest.substr(1);
  if (!rest.empty()) return std::nullopt;
  std::optional<std::string> value = more.next();
  if (!value) throw UsageError(name + " must be followed by " + std::string(flag.value_name));
  return value;
}

struct Setting {
  // Null if the flag is unknown.
  const Flag* flag;
  std::string name;
  std::string value;
  // As `java` reports its flags: long ones are joined to their values.
  std::string text;
};

Setting identify(const std::string& word, Arguments& more) {
  for (std::span<const Flag> table : {plain_flags(), hotspot_flags()}) {
    for (const Flag& flag : table) {
      for (const std::string& name : split(flag.names, ' ')) {
        std::optional<std::string> value = match(flag, name, word, more);
        if (!value) continue;
        if (flag.form != Flag::Form::kValue) return {&flag, name, *value, word};
        return {&flag, name, *value, (name.starts_with("--") ? name : split(flag.names, ' ').back()) + "=" + *value};
      }
    }
  }
  if (std::string name = word.substr(0, word.find('=')); const Flag* flag = find_tunable_flag(name)) {
    std::string value = *match(*flag, name, word, more);
    return {flag, name, value, name + "=" + value};
  }
  return {nullptr, "", "", word};
}

// Reads flags into a CommandLine, and remembers them: some that are found late must come first.
class Parser {
 public:
  CommandLine line;

  // Up to and including what to run. Returns what follows.
  std::vector<std::string> parse(std::span<const std::string> words) {
    Arguments arguments(words, line);
    while (line.action == Action::kNone) {
      std::optional<std::string> word = arguments.next();
      if (!word) break;
      if (word->starts_with(kOptionsFileFlag)) {
        parse_options_file(word->substr(kOptionsFileFlag.size()));
      } else if (word->starts_with('-')) {
        apply(identify(*word, arguments));
      } else {
        bool is_source = line.is_source_forced || (word->ends_with(".java") && access(word->c_str(), F_OK) == 0);
        line.action = line.is_jar ? Action::kJar : is_source ? Action::kSource : Action::kClass;
        line.target = *word;
      }
    }
    return arguments.rest();
  }

  void parse_variable(const std::string& variable, std::string_view note = "") {
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr) return;
    line.notes.push_back(concat({note, "Picked up ", variable, ": ", value}));
    parse_flags(variable, in_context("in " + variable, [&] { return split_option_variable(value); }));
  }

  void put_first(const std::string& origin, const std::vector<std::string>& words) {
    if (words.empty()) return;
    Parser again;
    again.parse_flags(origin, words);
    for (const Setting& setting : settings_) again.apply(setting);
    again.line.action = line.action;
    again.line.target = line.target;
    again.line.notes = line.notes;
    *this = std::move(again);
  }

 private:
  void parse_flags(const std::string& origin, const std::vector<std::string>& words) {
    Action action = std::exchange(line.action, Action::kNone);
    in_context("in " + origin, [&] {
      parse(words);
      if (line.action != Action::kNone) throw UsageError("only flags are allowed, not what to run");
    });
    line.action = action;
  }

  void parse_options_file(const std::string& path) {
    if (std::exchange(is_in_options_file_, true)) throw UsageError("one -XX:VMOptionsFile cannot name another");
    parse_flags(path, read_words(path, [](std::string_view text) { return split_option_variable(saved_text(text)); }));
    is_in_options_file_ = false;
  }

  void apply(const Setting& setting) {
    settings_.push_back(setting);
    if (setting.flag == nullptr) return line.unknown_flags.push_back(setting.text);
    Action action = line.action;
    in_context(setting.text, [&] { setting.flag->apply(line, setting.name, setting.value); });
    // `java` reports none that only says what to run.
    if (line.action == action && setting.name != "-jar" && !setting.flag->names.starts_with("-cp ")) {
      line.vm.arguments.push_back(setting.text);
    }
  }

  std::vector<Setting> settings_;
  bool is_in_options_file_ = false;
};

std::string expand_wildcard(const std::string& entry) {
  if ((entry != "*" && !entry.ends_with("/*")) || access(entry.c_str(), F_OK) == 0) return entry;
  std::string folder = entry.substr(0, entry.size() - 1);
  std::vector<std::string> jars;
  for (const std::string& name : list_folder(folder.empty() ? "." : folder)) {
    bool is_jar = name.ends_with(".jar") || name.ends_with(".JAR");
    if (is_jar && name.find(':') == std::string::npos) jars.push_back(folder + name);
  }
  return jars.empty() ? entry : join(jars, ":");
}

std::string class_path_of(const CommandLine& line) {
  if (line.action == Action::kJar) return line.target;
  const char* variable = std::getenv("CLASSPATH");
  const char* otherwise =
      line.action == Action::kClass || (line.action == Action::kSource && !line.is_source_forced) ? "." : "";
  return expand_class_path(line.class_path.value_or(variable != nullptr ? variable : otherwise));
}

// The XDG specification has a relative path ignored.
std::string cache_folder() {
  for (auto [variable, rest] : {std::pair{"XDG_CACHE_HOME", "/demi"}, std::pair{"HOME", "/.cache/demi"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') return std::string(base) + rest;
  }
  return "";
}

std::string source_launcher_name() {
  return "jdk.compiler/" +
         dotted(runs_source_trees() ? jdk::tree_launcher.class_name() : jdk::source_launcher.class_name());
}

void add_launcher_properties(CommandLine& line) {
  auto& properties = line.vm.properties;
  line.class_path = class_path_of(line);
  properties.emplace_back("java.class.path", *line.class_path);
  properties.emplace_back("sun.java.launcher", "SUN_STANDARD");
  std::string arguments = join(line.program_arguments, " ");
  std::string launcher = line.action == Action::kSource ? source_launcher_name() + " " : "";
  properties.emplace_back("sun.java.command", launcher + line.target + (arguments.empty() ? "" : " ") + arguments);
  if (line.action == Action::kModule) properties.emplace_back("jdk.module.main", split(line.target, '/').front());
}

// Only now is it known which flags no later one took back.
void judge_flags(CommandLine& line) {
  for (const std::string& word : line.unknown_flags) {
    if (!line.ignores_unknown_flags) throw UsageError("unknown flag " + word + "; demi --help lists the flags");
  }
  for (const auto& [name, word] : line.refused_flags) {
    throw UsageError(word + " is not supported; leave it out, or run this with java");
  }
  if (line.debugger && line.target != dotted(jdk::jshell_engine.class_name())) {
    throw UsageError(concat({"-agentlib:jdwp=", *line.debugger, ": ", kNoDebugger}));
  }
  if (!line.ignored_flags.empty()) {
    line.notes.push_back("demi: warning: ignoring HotSpot's " + join(line.ignored_flags, " "));
  }
  if (line.is_jar && line.action == Action::kNone) throw UsageError("-jar must be followed by FILE");
}

void settle_sizes(CommandLine& line) {
  for (auto share :
       {&MachineOptions::max_percentage, &MachineOptions::small_percentage, &MachineOptions::initial_percentage}) {
    if (!(line.machine.*share)) line.machine.*share = line.fractions.*share;
  }
  const HeapOptions& heap = line.vm.heap;
  if (heap.max_bytes != 0 && heap.initial_bytes > heap.max_bytes) throw UsageError("-Xms is larger than -Xmx");
  if (std::max(heap.max_bytes, heap.initial_bytes) > kHeapRegion.end) {
    throw UsageError(concat({heap.max_bytes != 0 ? "-Xmx" : "-Xms", " is above the limit of ",
                             std::to_string(kHeapRegion.end / kGiB), "g; lower it, or run this with java"}));
  }
}

}  // namespace

std::string expand_class_path(const std::string& path) {
  std::vector<std::string> entries = split(path, ':');
  std::ranges::transform(entries, entries.begin(), expand_wildcard);
  return join(entries, ":");
}

CommandLine parse_command_line(std::span<const std::string> arguments, const BuiltInFlags& built_in, bool is_tool) {
  Parser parser;
  CommandLine& line = parser.line;
  parser.parse_variable("JAVA_TOOL_OPTIONS");
  if (!is_tool) parser.parse_variable("JDK_JAVA_OPTIONS", "NOTE: ");
  size_t earlier_flags = line.vm.arguments.size();
  std::vector<std::string> program_arguments = parser.parse(arguments);
  std::vector<std::string> given_flags;
  if (line.prints_launch) {
    given_flags.assign(line.vm.arguments.begin() + static_cast<ptrdiff_t>(earlier_flags), line.vm.arguments.end());
    std::erase(given_flags, "--print-launch");
  }
  parser.parse_variable("_JAVA_OPTIONS");
  if (built_in && line.action != Action::kHelp && line.action != Action::kHelpOnStderr) {
    parser.put_first("the flags that jlink built in", split_option_variable(built_in(line.vm.jdk_home)));
  }
  if (!line.flags_file.empty()) {
    std::vector<std::string> words = read_words(line.flags_file, split_argument_file);
    for (std::string& word : words) word.insert(0, kHotSpotMark);
    parser.put_first(line.flags_file, words);
  }
  line.program_arguments = std::move(program_arguments);
  line.given_flags = std::move(given_flags);
  if (line.use_cache) line.vm.cache_folder = cache_folder();
  if (line.execution == Execution::kCompiled) line.jit.threshold = 1;
  judge_flags(line);
  settle_sizes(line);
  add_launcher_properties(line);
  return line;
}

bool uses_saved_code(const CommandLine& line, bool is_watched) {
  bool is_possible = !line.vm.cache_folder.empty() && line.execution != Execution::kInterpreted &&
                     line.vm.agents.empty() && line.vm.patches.empty() && !line.jit.deopt_stress && !maps_on_demand();
  // Compile commands are the mark of a harness such as JMH, whose forks must not learn from each other.
  bool is_experiment = line.jit.synchronous || is_watched || !line.jit.commands.empty();
  return is_possible && line.wants_saved_code.value_or(!is_experiment);
}

std::string launch_text(const CommandLine& line) {
  std::string text;
  auto add = [&](std::string_view kind, const std::string& value) { text += concat({kind, "=", value}) + '\0'; };
  for (const std::string& flag : line.given_flags) add("flag", flag);
  add("class-path", *line.class_path);
  if (uses_saved_code(line, /*is_watched=*/true)) add("saved-code", "on");
  switch (line.action) {
    case Action::kNone: break;
    case Action::kClass: add("class", line.target); break;
    case Action::kJar: add("jar", line.target); break;
    case Action::kModule: add("module", line.target); break;
    case Action::kSource: add("source", line.target); break;
    default: throw UsageError("a flag asks for the help, the version or a list, so no program would run");
  }
  for (const std::string& argument : line.program_arguments) add("argument", argument);
  return text;
}

}  // namespace demi
