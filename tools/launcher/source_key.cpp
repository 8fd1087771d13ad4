// The library's source launcher gives javac no annotation processors. So apart from a tree of sources, javac sees the
// source, the JDK, and the class files and plug-ins of the class path. A class that it reads may lead it to any other,
// and one that it misses may appear later: the key holds every class of the class path, or none if it can reach none.
#include "tools/launcher/source_key.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/files.h"
#include "tools/launcher/argument_text.h"

namespace demi {
namespace {

constexpr size_t kMaxFileSize = 4 * kMiB;
constexpr int kMaxFiles = 2000;

// The starts of the names of properties. These say how the source is decoded, and how warnings are worded.
constexpr std::array kWordingProperties{"file.encoding", "sun.jnu.encoding", "line.separator",
                                        "user.language", "user.country",     "user.region",
                                        "user.script",   "user.variant",     "java.locale."};
// These change which files javac finds, or may read.
constexpr std::array kPathProperties{
    "jdk.module.path", "jdk.module.upgrade.path", "jdk.module.patch",  "java.home",
    "user.dir",        "env.class.path",          "application.home",  "sun.boot.class.path",
    "java.ext.dirs",   "java.endorsed.dirs",      "java.nio.file.spi", "java.security.manager"};

bool is_among(const std::string& property, std::span<const char* const> starts) {
  return std::ranges::any_of(starts, [&](const char* start) { return property.starts_with(start); });
}

// Zero if there is no such file.
mode_t type_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

// Opening a pipe would take its text from javac.
std::optional<std::string> read_plain_file(const std::string& path) {
  return type_of(path) == S_IFREG ? read_file(path, kMaxFileSize) : std::nullopt;
}

void add(std::string& key, std::string_view fact) { key.append(std::to_string(fact.size())).append(":").append(fact); }

// False if there are too many files, or a class cannot be read. Times alone would miss two writes in one clock tick.
bool add_classes(std::string& key, const std::string& folder, int& budget) {
  for (const std::string& name : list_folder(folder)) {
    std::string path = (folder + "/").append(name);
    if (--budget < 0) return false;
    if (name.ends_with(".class")) {
      std::optional<std::string> bytes = read_plain_file(path);
      if (!bytes) return false;
      add(key, path);
      add(key, file_stamp(path) + std::to_string(std::hash<std::string>()(*bytes)));
    } else if (type_of(path) == S_IFDIR && !add_classes(key, path, budget)) {
      return false;
    }
  }
  return true;
}

// Identifiers may hold control characters, which do not count.
bool is_plain(char letter) { return (letter >= ' ' && letter <= '~') || (letter >= '\t' && letter <= '\r'); }

bool may_hide_names(std::string_view source) {
  return source.find("\\u") != std::string_view::npos || !std::ranges::all_of(source, is_plain);
}

// The first class that javac reads is in the unnamed package, in one that the source names, or in java.lang.
bool offers_a_first_class(const std::string& folder, std::string_view source) {
  bool names_anything = may_hide_names(source);
  return std::ranges::any_of(list_folder(folder), [&](const std::string& name) {
    if (name.ends_with(".class")) return true;
    bool is_named = names_anything || name == "java" || source.find(name) != std::string_view::npos;
    return is_named && type_of(folder + "/" + name) == S_IFDIR;
  });
}

// A jar may name further jars, and a plug-in may read anything.
bool hides_inputs(const std::string& entry) {
  mode_t type = type_of(entry);
  return type != 0 && (type != S_IFDIR || type_of(entry + "/META-INF/services/com.sun.source.util.Plugin") != 0);
}

std::vector<std::string> class_folders(const CommandLine& line) {
  std::vector<std::string> folders = split(*line.class_path, ':');
  std::ranges::replace(folders, std::string(), std::string("."));
  return folders;
}

bool reaches_classes(std::span<const std::string> folders, std::string_view source) {
  return std::ranges::any_of(folders, [&](const std::string& folder) { return offers_a_first_class(folder, source); });
}

bool add_all_classes(std::string& key, std::span<const std::string> folders) {
  int budget = kMaxFiles;
  return std::ranges::all_of(folders, [&](const std::string& folder) { return add_classes(key, folder, budget); });
}

// javac reads another source file, or looks in a package, only if something that it has read names it.
struct ReachedSources {
  // False if there are too many files, or one cannot be read.
  bool search(const std::string& folder, bool is_root, int& budget) {
    constexpr std::string_view kSuffix = ".java";
    for (const std::string& name : list_folder(folder)) {
      if (--budget < 0) return false;
      std::string path = (folder + "/").append(name);
      bool is_source = name.ends_with(kSuffix);
      std::string stem = name.substr(0, name.size() - (is_source ? kSuffix.size() : 0));
      // Any file makes its package exist.
      if (is_source && !is_root) add(key, path);
      if (!names_anything && stem != "java" && stem != "package-info" && text.find(stem) == std::string::npos) continue;
      if (!is_source && type_of(path) == S_IFDIR && !search(path, false, budget)) return false;
      if (!is_source || !files.insert(path).second) continue;
      std::optional<std::string> source = read_plain_file(path);
      if (!source) return false;
      add(key, path);
      add(key, *source);
      text += *source;
    }
    return true;
  }

  std::string text;
  bool names_anything = false;
  std::set<std::string> files{};
  std::string key{};
};

}  // namespace

std::optional<std::string> source_key(const CommandLine& line, const std::string& javac_options) {
  std::optional<std::string> source = read_plain_file(line.target);
  std::vector<std::string> folders = class_folders(line);
  if (!source || std::ranges::any_of(folders, hides_inputs)) return std::nullopt;

  std::string key = "source";
  add(key, line.target);
  add(key, *source);
  add(key, javac_options);
  // The library has set the locale, from which come the encoding and the language of warnings.
  add(key, std::setlocale(LC_ALL, nullptr));
  for (const auto& [name, value] : line.vm.properties) {
    if (is_among(name, kPathProperties)) return std::nullopt;
    if (is_among(name, kWordingProperties)) add(key, (name + "=").append(value));
  }

  if (reaches_classes(folders, *source) && !add_all_classes(key, folders)) return std::nullopt;
  return key;
}

std::optional<std::string> source_tree_key(const CommandLine& line, const std::string& root) {
  std::optional<std::string> source = read_plain_file(line.target);
  if (!source || type_of(root) != S_IFDIR || type_of(root + "/module-info.java") != 0) return std::nullopt;
  std::vector<std::string> folders = class_folders(line);
  ReachedSources reached{*source};
  std::string classes;
  for (size_t known = SIZE_MAX; known != reached.files.size();) {
    known = reached.files.size();
    if (classes.empty() && reaches_classes(folders, reached.text) && !add_all_classes(classes, folders))
      return std::nullopt;
    // A class may name any source file.
    reached.names_anything = !classes.empty() || may_hide_names(reached.text);
    int budget = kMaxFiles;
    if (!reached.search(root, true, budget)) return std::nullopt;
  }
  return std::to_string(std::hash<std::string>()(reached.key + classes));
}

}  // namespace demi
