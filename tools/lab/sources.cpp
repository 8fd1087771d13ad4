#include "tools/lab/sources.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "tools/host/files.h"

namespace demi::lab {
using host::Words;
using host::operator+;  // NOLINT(misc-unused-using-decls)

namespace {

namespace fs = std::filesystem;

class Search {
 public:
  Search(const std::vector<report::Place>& places, std::string jar_tool) : jar_tool_(std::move(jar_tool)) {
    for (const report::Place& place : places) {
      // A class file can name any path as its source.
      if (place.file.ends_with(".java") && place.file.find('/') == std::string::npos)
        wanted_.try_emplace(source_path_of(place), &place);
    }
  }

  void look_in(const std::string& entry) {
    if (wanted_.empty()) return;
    std::error_code unreadable;
    if (fs::is_directory(entry, unreadable)) look_in_folder(entry);
    if (fs::is_regular_file(entry, unreadable)) look_in_archive(entry);
  }
  std::vector<Source> found() && { return std::move(found_); }

 private:
  void take(const std::string& path, const std::string& file) {
    std::error_code unreadable;
    if (!wanted_.contains(path) || !fs::is_regular_file(file, unreadable)) return;
    std::string text = read_source(file);
    std::erase(text, '\r');
    found_.push_back({wanted_.extract(path).mapped()->file, host::split(text, '\n'), path});
  }

  void look_in_folder(const std::string& folder) {
    // The JDK's sources have a folder for each module.
    Words modules;
    if (host::exists(folder + "/java.base")) {
      for (const fs::directory_entry& module : fs::directory_iterator(folder)) modules.push_back(module.path());
    }
    for (const auto& [path, place] : std::map(wanted_)) {
      for (const std::string& root : Words{folder} + modules) take(path, root + "/" + path);
      // A program's files need not lie in their packages' folders, but its List.java is not the JDK's.
      if (!place->library) take(path, folder + "/" + place->file);
    }
  }

  void look_in_archive(const std::string& archive) {
    Words jar{jar_tool_, "-J-Dfile.encoding=UTF-8"};
    std::string file = fs::absolute(archive);
    std::map<std::string, std::string> entries;
    for (const std::string& entry : host::split(host::run({jar + Words{"tf", file}}).out, '\n')) {
      // Or under a module's folder.
      for (const std::string& path : {entry, entry.substr(entry.find('/') + 1)}) {
        if (wanted_.contains(path) && (path == entry || path.find('/') != std::string::npos))
          entries.try_emplace(path, entry);
      }
    }
    if (entries.empty()) return;
    host::TemporaryFolder folder;
    Words extract = jar + Words{"xf", file};
    for (const auto& [path, entry] : entries) extract.push_back(entry);
    host::run({.words = extract, .directory = folder.path()});
    for (const auto& [path, entry] : entries) take(path, folder / entry);
  }

  std::string jar_tool_;
  // By Source::path.
  std::map<std::string, const report::Place*> wanted_;
  std::vector<Source> found_;
};

}  // namespace

std::string read_source(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = host::read_file(path);
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

std::vector<Source> find_sources(const std::vector<report::Place>& places, const Words& source_path,
                                 const Words& class_path, const std::string& jar_tool) {
  Search search(places, jar_tool);
  for (const std::string& entry : source_path) search.look_in(entry);
  for (const std::string& entry : class_path + Words{"."})
    search.look_in(fs::is_directory(entry) ? entry : fs::path(entry).replace_extension().string() + "-sources.jar");
  search.look_in(fs::path(jar_tool).parent_path().parent_path() / "lib/src.zip");
  return std::move(search).found();
}

}  // namespace demi::lab
