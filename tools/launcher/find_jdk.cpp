#include "tools/launcher/find_jdk.h"

#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <optional>

#include "runtime/base/concat.h"
#include "runtime/base/files.h"
#include "tools/launcher/argument_text.h"
#include "tools/launcher/command_line.h"
#include "vm/library/release.h"

namespace demi {
namespace {

constexpr size_t kMaxReleaseFile = 64 * kKiB;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<Jdk> jdk_on_path() {
  constexpr std::string_view kJavac = "/bin/javac";
  for (const std::string& folder : split(variable("PATH"), ':')) {
    std::string javac = folder + "/javac";
    if (access(javac.c_str(), X_OK) != 0) continue;
    javac = real_path(javac);
    if (!javac.ends_with(kJavac)) continue;
    if (auto jdk = jdk_at(javac.substr(0, javac.size() - kJavac.size()))) return jdk;
  }
  return std::nullopt;
}

}  // namespace

std::string release_fact(const std::string& home, const std::string& key) {
  std::string release = "\n" + read_file(home + "/release", kMaxReleaseFile).value_or("");
  std::string label = "\n" + key + "=\"";
  size_t found = release.find(label);
  if (found == std::string::npos) return "";
  size_t start = found + label.size();
  return release.substr(start, release.find('"', start) - start);
}

std::optional<Jdk> jdk_at(const std::string& folder) {
  std::string version = folder.empty() ? "" : release_fact(folder, "JAVA_VERSION");
  int number = 0;
  std::from_chars(version.data(), version.data() + version.size(), number);
  if (find_release(number) == nullptr) return std::nullopt;
  if (access((folder + "/lib/modules").c_str(), R_OK) != 0) return std::nullopt;
  std::string link = concat({folder, "/", kJdkLink});
  return Jdk{real_path(access(link.c_str(), F_OK) == 0 ? link : folder), version};
}

Jdk find_jdk(const std::string& requested, const std::string& system_folder) {
  if (!requested.empty()) {
    if (auto jdk = jdk_at(requested)) return *jdk;
    std::string version = release_fact(requested, "JAVA_VERSION");
    throw UsageError("--jdk=" + requested + ": " + (version.empty() ? "no JDK is there" : "that is Java " + version) +
                     "; name the folder of a JDK " + list_releases() + ", which holds release and lib/modules");
  }
  if (auto jdk = jdk_at(variable("JAVA_HOME"))) return *jdk;
  if (auto jdk = jdk_on_path()) return *jdk;
  for (const std::string& name : list_folder(system_folder)) {
    if (auto jdk = jdk_at((system_folder + "/").append(name))) return *jdk;
  }
  throw UsageError("found no JDK " + list_releases() +
                   "; install one (on Debian: apt install default-jdk-headless), or name it with JAVA_HOME or --jdk");
}

}  // namespace demi
