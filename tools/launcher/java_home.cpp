#include "tools/launcher/java_home.h"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/base/concat.h"
#include "runtime/base/files.h"
#include "tools/launcher/argument_text.h"
#include "tools/launcher/command_line.h"

namespace demi {
namespace {

constexpr const char* kOwnExecutable = "/proc/self/exe";
// From the executable's folder: where the build puts a home, and where installing does.
constexpr std::array kOwnHomes{"/home", "/../lib/demitasse/home"};
// As many as the kernel follows.
constexpr int kMostLinks = 40;
constexpr mode_t kOpenToAll = S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH;

// Empty if the path is no link.
std::string link_target(const std::string& path) {
  std::array<char, PATH_MAX> target;
  ssize_t length = readlink(path.c_str(), target.data(), target.size());
  return {target.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

std::string folder_of(const std::string& path) {
  size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash);
}

// Empty if the folder is no home of demi's.
std::string jdk_of(const std::string& home) { return link_target(concat({home, "/", kJdkLink})); }

bool serves(const std::string& home, const Jdk& jdk) {
  struct stat java {};
  struct stat own {};
  return jdk_of(home) == jdk.home && stat((home + "/bin/java").c_str(), &java) == 0 &&
         stat(kOwnExecutable, &own) == 0 && java.st_dev == own.st_dev && java.st_ino == own.st_ino;
}

[[noreturn]] void fail_to_make(const std::string& path) {
  throw UsageError(concat({"cannot make ", path, ": ", std::strerror(errno)}));
}

void require_folders(const std::string& path, mode_t mode) {
  if (std::optional<std::string> missing = make_folders(path, mode)) fail_to_make(*missing);
}

// At no moment is a link that was there missing.
void set_link(const std::string& path, const std::string& target) {
  if (symlink(target.c_str(), path.c_str()) == 0 || link_target(path) == target) return;
  std::string draft = path + "." + std::to_string(getpid());
  if (symlink(target.c_str(), draft.c_str()) != 0 || std::rename(draft.c_str(), path.c_str()) != 0) fail_to_make(path);
}

// Those to what an earlier JDK had and this one lacks.
void remove_stale_links(const std::string& folder, const std::string& original) {
  for (const std::string& name : list_folder(folder)) {
    std::string path = concat({folder, "/", name});
    bool is_to_jdk = link_target(path).ends_with(concat({kJdkLink, original, "/", name}));
    if (is_to_jdk && access(path.c_str(), F_OK) != 0) unlink(path.c_str());
  }
}

// Not the cache, which may be deleted under a running program.
std::vector<std::string> user_folders() {
  std::vector<std::string> folders;
  for (auto [variable, rest] : {std::pair{"XDG_DATA_HOME", "/demi"}, std::pair{"HOME", "/.local/share/demi"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') folders.push_back(std::string(base) + rest);
  }
  folders.push_back("/tmp/demi-" + std::to_string(geteuid()));
  return folders;
}

// Whoever could change the links would choose the program's security settings and its children.
void require_private(const std::string& folder) {
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || !is_written_only_by(geteuid(), status)) {
    throw UsageError(folder + " is not a folder that only this user can write");
  }
}

}  // namespace

Entrance find_entrance() {
  // Unlike the first argument, this is the path that the kernel opened.
  const auto* started = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  std::string path = started != nullptr ? started : "";
  for (int links = 0; links < kMostLinks && !path.empty(); ++links) {
    std::string folder = folder_of(path);
    std::string name = path.substr(path.rfind('/') + 1);
    const JdkTool* tool = find_tool(name);
    if ((tool != nullptr || name == "java") && !jdk_of(folder + "/..").empty())
      return {real_path(folder + "/.."), tool};
    path = link_target(path);
    if (!path.empty() && !path.starts_with('/')) path.insert(0, folder + "/");
  }
  return {};
}

void make_java_home(const std::string& folder, const Jdk& jdk) {
  if (folder.empty() || (!list_folder(folder).empty() && jdk_of(folder).empty())) {
    throw UsageError("'" + folder + "' is no place for a Java home; name a new or an empty folder");
  }
  std::string executable = real_path(kOwnExecutable);
  if (executable.empty()) fail_to_make(folder + "/bin/java");
  require_folders(folder, kOpenToAll);
  set_link(concat({folder, "/", kJdkLink}), jdk.home);
  require_folders(folder + "/bin", kOpenToAll);
  for (const std::string& name : list_folder(jdk.home)) {
    if (name != "bin") set_link(concat({folder, "/", name}), concat({kJdkLink, "/", name}));
  }
  for (const std::string& name : list_folder(jdk.home + "/bin")) {
    if (name == "java") continue;
    set_link(concat({folder, "/bin/", name}),
             find_tool(name) != nullptr ? "java" : concat({"../", kJdkLink, "/bin/", name}));
  }
  remove_stale_links(folder, "");
  remove_stale_links(folder + "/bin", "/bin");
  // A home that has this is whole.
  if (!serves(folder, jdk)) set_link(folder + "/bin/java", executable);
}

std::string java_home_for(const Jdk& jdk, const Entrance& entrance) {
  if (!entrance.home.empty() && serves(entrance.home, jdk)) return entrance.home;
  std::string executable = link_target(kOwnExecutable);
  for (const char* place : kOwnHomes) {
    if (std::string home = folder_of(executable) + place; serves(home, jdk)) return real_path(home);
  }
  std::string name = "/home-" + std::to_string(std::hash<std::string>()(executable + '\0' + jdk.home));
  std::vector<std::string> problems;
  for (const std::string& folder : user_folders()) {
    try {
      require_folders(folder, S_IRWXU);
      require_private(folder);
      if (!serves(folder + name, jdk)) make_java_home(folder + name, jdk);
      return real_path(folder + name);
    } catch (const UsageError& error) {
      problems.emplace_back(error.what());
    }
  }
  throw UsageError(join(problems, "; "));
}

}  // namespace demi
