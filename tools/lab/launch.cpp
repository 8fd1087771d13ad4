#include "tools/lab/launch.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "tools/lab/program.h"

namespace demi::lab {
namespace {

std::string_view name_of(std::string_view flag) { return flag.substr(0, flag.find('=')); }

// Both java and javac take these.
constexpr std::string_view kModuleFlags[] = {"--module-path",   "--upgrade-module-path", "--add-modules",
                                             "--limit-modules", "--add-exports",         "--patch-module"};
// demi's own flags all start with two dashes. These are the rest of java's that do.
constexpr std::string_view kOtherJavaFlags[] = {"--add-opens",
                                                "--add-reads",
                                                "--enable-native-access",
                                                "--enable-preview",
                                                "--illegal-access",
                                                "--disable-@files",
                                                "--dry-run",
                                                "--list-modules",
                                                "--describe-module",
                                                "--show-module-resolution",
                                                "--show-version",
                                                "--validate-modules",
                                                "--finalization",
                                                "--illegal-native-access",
                                                "--sun-misc-unsafe-memory-access"};

}  // namespace

Launch read_launch(const Words& words) {
  host::Outcome outcome = host::run({Words{demi_path(), "--print-launch"} + words});
  if (outcome.status != 0) throw demi_failure(outcome);
  using enum Launch::Kind;
  const std::map<std::string_view, Launch::Kind> kinds{
      {"class", kClass}, {"jar", kJar}, {"module", kModule}, {"source", kSource}};
  Launch launch;
  for (const std::string& entry : host::split(outcome.out, '\0')) {
    std::string_view kind = name_of(entry);
    std::string text = entry.substr(kind.size() + 1);
    if (kind == "flag") {
      launch.flags.push_back(text);
    } else if (kind == "class-path") {
      launch.class_path = host::split(text, ':');
      // An empty entry is the current folder, also at the end.
      if (text.ends_with(':')) launch.class_path.emplace_back();
      std::ranges::replace(launch.class_path, "", ".");
    } else if (kind == "saved-code") {
      launch.saved_code = text;
    } else if (kind == "argument") {
      launch.arguments.push_back(text);
    } else {
      launch.kind = kinds.at(kind);
      launch.target = text;
    }
  }
  return launch;
}

Words flags_for_java(Words flags) {
  std::erase_if(flags, [](const std::string& flag) {
    return flag.starts_with("--") && std::ranges::count(kModuleFlags, name_of(flag)) == 0 &&
           std::ranges::count(kOtherJavaFlags, name_of(flag)) == 0;
  });
  return flags;
}

Words flags_for_javac(const Words& flags) {
  constexpr std::string_view kSource = "--source=";
  Words taken;
  std::string release;
  for (const std::string& flag : flags) {
    // javac refuses this one, which stands for what it resolves anyway.
    bool is_for_running = flag == "--add-modules=ALL-DEFAULT";
    if (std::ranges::count(kModuleFlags, name_of(flag)) > 0 && !is_for_running) taken.push_back(flag);
    if (flag.starts_with(kSource)) release = flag.substr(kSource.size());
  }
  if (release.empty()) return taken;
  if (std::ranges::count(flags, "--enable-preview") > 0) taken.emplace_back("--enable-preview");
  return taken + Words{"--release", release};
}

}  // namespace demi::lab
