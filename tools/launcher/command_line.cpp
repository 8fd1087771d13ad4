#include "tools/launcher/command_line.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <deque>

#include "runtime/base/files.h"
#include "tools/launcher/argument_text.h"
#include "tools/launcher/flags.h"

namespace demi {
namespace {

constexpr size_t kMaxArgumentFile = 16 * kMiB;

// Runs `step`, saying of a mistake where it was made.
template <typename Step>
auto in_context(const std::string& context, Step step) {
  try {
    return step();
  } catch (const UsageError& error) {
    throw UsageError(context + ": " + error.what());
  }
}

std::vector<std::string> read_argument_file(const std::string& path) {
  std::optional<std::string> text = read_file(path, kMaxArgumentFile);
  if (!text) throw UsageError(errno == EFBIG ? "it is over the limit of 16 MiB" : std::strerror(errno));
  return split_argument_file(*text);
}

// Arguments in order. An @file is expanded when it is reached, and not within another.
class Arguments {
 public:
  explicit Arguments(std::span<const std::string> given) : given_(given) {}

  std::optional<std::string> next() {
    while (expanded_.empty() && !given_.empty()) {
      const std::string& word = given_.front();
      given_ = given_.subspan(1);
      if (word.starts_with("@@")) return word.substr(1);
      if (!word.starts_with('@') || word == "@") return word;
      std::string path = word.substr(1);
      auto words = in_context("cannot read the argument file " + path, [&] { return read_argument_file(path); });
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
  std::deque<std::string> expanded_;
};

// The value that `word` gives the flag under this name, or nothing if it is another flag.
std::optional<std::string> match(const Flag& flag, const std::string& name, const std::string& word, Arguments& more) {
  if (name.empty() || !word.starts_with(name)) return std::nullopt;
  std::string rest = word.substr(name.size());
  if (flag.form == Flag::Form::kPrefix || (flag.form == Flag::Form::kPlain && rest.empty())) return rest;
  if (flag.form == Flag::Form::kPlain) return std::nullopt;
  if (rest.starts_with('=')) return rest.substr(1);
  if (!rest.empty()) return std::nullopt;
  std::optional<std::string> value = more.next();
  if (!value) throw UsageError(name + " must be followed by " + std::string(flag.value_name));
  return value;
}

// As `java` reports its flags: long ones joined to their values, and without those that only say what to run.
void record_flag(CommandLine& line, const Flag& flag, const std::string& name, const std::string& value) {
  if (line.action != Action::kNone || flag.names.starts_with("-cp ")) return;
  if (flag.form != Flag::Form::kValue) {
    line.vm.arguments.push_back(name + value);
  } else {
    line.vm.arguments.push_back((name.starts_with("--") ? name : split(flag.names, ' ').back()) + "=" + value);
  }
}

void apply_flag(CommandLine& line, const std::string& word, Arguments& more) {
  for (const Flag& flag : all_flags()) {
    for (const std::string& name : split(flag.names, ' ')) {
      std::optional<std::string> value = match(flag, name, word, more);
      if (!value) continue;
      in_context(flag.form == Flag::Form::kValue ? name + "=" + *value : word, [&] { flag.apply(line, name, *value); });
      record_flag(line, flag, name, *value);
      return;
    }
  }
  throw UsageError("unknown flag " + word + "; demi --help lists the flags");
}

// Up to and including what to run.
void parse_flags(CommandLine& line, Arguments& arguments) {
  while (line.action == Action::kNone) {
    std::optional<std::string> word = arguments.next();
    if (!word) return;
    if (word->starts_with('-')) {
      apply_flag(line, *word, arguments);
    } else {
      bool is_source = line.is_source_forced || (word->ends_with(".java") && access(word->c_str(), F_OK) == 0);
      line.action = is_source ? Action::kSource : Action::kClass;
      line.target = *word;
    }
  }
}

void parse_variable(CommandLine& line, const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  if (value == nullptr) return;
  line.notes.push_back("Picked up " + variable + ": " + value);
  in_context("in " + variable, [&] {
    std::vector<std::string> words = split_option_variable(value);
    Arguments arguments(words);
    parse_flags(line, arguments);
    if (line.action != Action::kNone) throw UsageError("only flags are allowed, not what to run");
  });
}

// "lib/*" stands for the jars in lib, by name.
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
  std::vector<std::string> entries = split(line.class_path.value_or(variable != nullptr ? variable : ""), ':');
  std::ranges::transform(entries, entries.begin(), expand_wildcard);
  return join(entries, ":");
}

// The XDG specification has a relative path ignored.
std::string cache_folder() {
  for (auto [variable, rest] : {std::pair{"XDG_CACHE_HOME", "/demi"}, std::pair{"HOME", "/.cache/demi"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') return std::string(base) + rest;
  }
  return "";
}

void add_launcher_properties(CommandLine& line) {
  auto& properties = line.vm.properties;
  line.class_path = class_path_of(line);
  properties.emplace_back("java.class.path", *line.class_path);
  properties.emplace_back("sun.java.launcher", "SUN_STANDARD");
  std::string arguments = join(line.program_arguments, " ");
  properties.emplace_back("sun.java.command", line.target + (arguments.empty() ? "" : " ") + arguments);
  if (line.action == Action::kModule) properties.emplace_back("jdk.module.main", split(line.target, '/').front());
}

}  // namespace

CommandLine parse_command_line(std::span<const std::string> arguments) {
  CommandLine line;
  parse_variable(line, "JAVA_TOOL_OPTIONS");
  parse_variable(line, "JDK_JAVA_OPTIONS");
  Arguments given(arguments);
  parse_flags(line, given);
  line.program_arguments = given.rest();
  if (line.use_cache) line.vm.cache_folder = cache_folder();

  const HeapOptions& heap = line.vm.heap;
  if (heap.max_bytes != 0 && heap.initial_bytes > heap.max_bytes) throw UsageError("-Xms is larger than -Xmx");
  if (heap.max_bytes > largest_heap()) {
    line.notes.push_back("demi: warning: -Xmx is lowered to the limit of " + std::to_string(largest_heap() / kMiB) +
                         " MiB");
  }
  if (!line.ignored_flags.empty()) {
    line.notes.push_back("demi: warning: ignoring HotSpot's " + join(line.ignored_flags, " "));
  }
  add_launcher_properties(line);
  return line;
}

}  // namespace demi
