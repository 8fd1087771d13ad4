#include "tools/launcher/jdk_tools.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/base/concat.h"
#include "runtime/records/names.h"
#include "tools/launcher/command_line.h"
#include "vm/library/jdk.h"

namespace demi {

struct JdkTool {
  enum class Kind : uint8_t {
    kPlain,
    // The launcher expands the wildcards in its class path.
    kReadsClasses,
    // It also runs its user's plug-ins, which may need any module.
    kHostsPlugins
  };

  std::string_view name;
  std::string_view module;
  const KnownClass& main;
  Kind kind;
};

namespace {

using enum JdkTool::Kind;

constexpr JdkTool kTools[] = {
    {"jar", "jdk.jartool", jdk::jar_tool, kPlain},
    {"jarsigner", "jdk.jartool", jdk::jarsigner_tool, kPlain},
    {"javac", "jdk.compiler", jdk::javac_tool, kHostsPlugins},
    {"javadoc", "jdk.javadoc", jdk::javadoc_tool, kHostsPlugins},
    {"javap", "jdk.jdeps", jdk::javap_tool, kReadsClasses},
    {"jdeps", "jdk.jdeps", jdk::jdeps_tool, kReadsClasses},
    {"jshell", "jdk.jshell", jdk::jshell_tool, kReadsClasses},
    {"keytool", "java.base", jdk::key_tool, kPlain},
};

void expand_class_paths(std::vector<std::string>& words) {
  constexpr std::string_view kJoined = "--class-path=";
  bool is_path = false;
  for (std::string& word : words) {
    if (is_path) word = expand_class_path(word);
    if (word.starts_with(kJoined)) word = concat({kJoined, expand_class_path(word.substr(kJoined.size()))});
    is_path = word == "-cp" || word == "-classpath" || word == "--class-path";
  }
}

}  // namespace

const JdkTool* find_tool(std::string_view name) {
  const auto* found = std::ranges::find(kTools, name, &JdkTool::name);
  return found != std::end(kTools) ? found : nullptr;
}

std::vector<std::string> tool_arguments(const JdkTool& tool, const std::string& home,
                                        std::span<const std::string> given) {
  std::vector<std::string> words{"-Dapplication.home=" + home};
  if (const char* path = std::getenv("CLASSPATH")) words.push_back("-Denv.class.path=" + expand_class_path(path));
  if (tool.kind == kHostsPlugins) words.emplace_back("--add-modules=ALL-DEFAULT");
  std::vector<std::string> own;
  for (const std::string& word : given) {
    if (word == "-J") throw UsageError("-J must be joined to a flag for the VM, as in -J-Xmx1g");
    bool is_for_vm = word.starts_with("-J");
    (is_for_vm ? words : own).push_back(is_for_vm ? word.substr(2) : word);
  }
  if (tool.kind != kPlain) expand_class_paths(own);
  words.push_back(concat({"--module=", tool.module, "/", dotted(tool.main.class_name())}));
  words.insert(words.end(), own.begin(), own.end());
  return words;
}

}  // namespace demi
