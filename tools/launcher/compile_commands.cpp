#include "tools/launcher/compile_commands.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <optional>

#include "runtime/base/concat.h"
#include "runtime/base/files.h"
#include "runtime/records/names.h"
#include "tools/launcher/argument_text.h"

namespace demi {
namespace {

constexpr size_t kMaxCommandFile = 16 * kMiB;
// By CompileCommand::Kind.
constexpr std::array kKinds{"inline", "dontinline", "exclude", "compileonly", "blackhole"};

bool is_word(const std::string& text, const char* word) { return strcasecmp(text.c_str(), word) == 0; }

// Commas and white space separate them alike.
std::vector<std::string> words_of(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == ',' || letter == '\t'; }, ' ');
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return words;
}

bool is_pattern(const std::string& part) { return !part.empty() && part.find('*', 1) >= part.size() - 1; }

// The method is a/B.m, a.B::m or "a/B m". The start of a descriptor may follow, and then true or false.
std::optional<jit::CompileCommand> read_command(std::vector<std::string> words) {
  const auto* kind = std::ranges::find_if(kKinds, [&](const char* name) { return is_word(words[0], name); });
  if (kind == kKinds.end()) return std::nullopt;
  jit::CompileCommand command{static_cast<jit::CompileCommand::Kind>(kind - kKinds.begin()), "", "", ""};
  if (words.size() > 2 && (is_word(words.back(), "true") || is_word(words.back(), "false"))) {
    command.is_on = is_word(words.back(), "true");
    words.pop_back();
  }
  words.erase(words.begin());
  std::string method = replace_all(replace_all(join(words, "."), "::", "."), ".(", "(");
  size_t open = std::min(method.find('('), method.size());
  size_t dot = method.rfind('.', open);
  if (dot == std::string::npos) return std::nullopt;
  command.holder = slashed(method.substr(0, dot));
  command.name = method.substr(dot + 1, open - dot - 1);
  command.descriptor = slashed(method.substr(open));
  return is_pattern(command.holder) && is_pattern(command.name) ? std::optional(command) : std::nullopt;
}

}  // namespace

void add_compile_commands(CommandLine& line, const std::string& text) {
  for (const std::string& one : split(replace_all(text, "\r", "\n"), '\n')) {
    std::vector<std::string> words = words_of(one);
    if (words.empty() || words[0].starts_with('#')) continue;
    if (is_word(words[0], "quiet")) {
      line.echoes_commands = false;
    } else if (std::optional<jit::CompileCommand> command = read_command(words)) {
      line.jit.commands.push_back(*command);
      // From this line JMH learns that there are blackholes.
      const char* kind = kKinds[static_cast<size_t>(command->kind)];
      if (line.echoes_commands) {
        line.echoed_commands +=
            concat({"CompileCommand: ", kind, " ", command->holder, ".", command->name, command->descriptor, " bool ",
                    kind, command->is_on ? " = true\n" : " = false\n"});
      }
    } else {
      line.ignored_flags.push_back("-XX:CompileCommand=" + join(words, ","));
    }
  }
}

void add_compile_command_file(CommandLine& line, const std::string& path) {
  if (std::optional<std::string> text = read_file(path, kMaxCommandFile))
    return add_compile_commands(line, std::string(saved_text(*text)));
  line.notes.push_back(
      concat({"demi: warning: cannot read the compile commands in ", path, ": ", std::strerror(errno)}));
}

}  // namespace demi
