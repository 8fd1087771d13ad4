// Finding, compiling and running the user's program.
#include "tools/lab/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <utility>

#include "tools/lab/outline.h"
#include "tools/lab/sources.h"
#include "vm/linker/finding.h"

namespace demi::lab {
namespace {

namespace fs = std::filesystem;

// After an interrupt, for the program's shutdown hooks and the writing of a large report.
constexpr unsigned kSecondsToReport = 20;

bool is_source(const std::string& word) { return word.ends_with(".java"); }

Words jdk_flags;

std::string joined_path(const Words& entries) { return fmt::format("{}", fmt::join(entries, ":")); }

Words files_in(const std::string& entry) {
  if (fs::is_directory(entry)) return host::files_under(entry);
  if (!fs::exists(entry)) return {};
  return host::split(host::run({{jdk_tool("jar"), "-J-Dfile.encoding=UTF-8", "tf", entry}}).out, '\n');
}

Words classes_in(const std::string& entry) {
  Words classes;
  for (std::string& file : files_in(entry)) {
    if (!file.ends_with(".class") || file.starts_with("META-INF/") || file.ends_with("-info.class")) continue;
    std::ranges::replace(file, '/', '.');
    classes.push_back(file.substr(0, file.rfind('.')));
  }
  return classes;
}

// As for demi it is the file's first class. If that has no main, it is the first that has, or else the file's namesake.
std::string main_class_of(const std::string& file, const Words& compiled) {
  std::vector<TopLevelType> types = top_level_types(read_source(file));
  if (types.empty()) return "";
  auto chosen = std::ranges::find(types, true, &TopLevelType::has_main);
  if (chosen == types.end()) chosen = std::ranges::find(types, fs::path(file).stem().string(), &TopLevelType::name);
  const std::string& name = (chosen != types.end() ? *chosen : types[0]).name;
  auto found =
      std::ranges::find(compiled, name, [](const std::string& klass) { return klass.substr(klass.rfind('.') + 1); });
  return found != compiled.end() ? *found : "";
}

}  // namespace

Launch launch_of(const ProgramOptions& options) {
  return read_launch(options.class_path.empty() ? options.launch : Words{"-cp", ""} + options.launch);
}

std::string demi_path() { return fs::read_symlink("/proc/self/exe").replace_filename("demi"); }

std::string jdk_tool(const std::string& name) {
  static const std::string home = [] {
    constexpr std::string_view kLabel = "Class library: ";
    host::Outcome version = host::run({Words{demi_path()} + jdk_flags + Words{"--version"}});
    size_t label = version.out.find(kLabel);
    if (label == std::string::npos) throw demi_failure(version);
    return host::split(version.out.substr(label + kLabel.size()), '\n').at(0);
  }();
  return home + "/bin/" + name;
}

void choose_jdk(const Words& demi_flags) {
  std::ranges::copy_if(demi_flags, std::back_inserter(jdk_flags),
                       [](const std::string& flag) { return flag.starts_with("--jdk="); });
}

Observation observe(const Words& arguments, unsigned timeout_seconds, bool shares_streams) {
  host::TemporaryFolder folder;
  std::string file = folder / "report.json";
  Observation observation{host::run({.words = Words{demi_path(), "--report=" + file} + arguments,
                                     .timeout_seconds = timeout_seconds,
                                     .shares_streams = shares_streams,
                                     .grace_seconds = kSecondsToReport,
                                     .unless_interrupted = true}),
                          {}};
  if (host::exists(file)) observation.report = report::parse_report(host::read_file(file));
  return observation;
}

std::runtime_error demi_failure(const host::Outcome& outcome) {
  constexpr std::string_view kPrefix = "demi: ";
  std::string complaint = outcome.err.substr(0, outcome.err.find_last_not_of('\n') + 1);
  if (outcome.signal == 0 && complaint.starts_with(kPrefix))
    return std::runtime_error(complaint.substr(kPrefix.size()));
  return std::runtime_error(fmt::format("demi ended with status {}\n{}", outcome.status, complaint));
}

const report::Report& Observation::require_report() const {
  if (!report) throw demi_failure(outcome);
  return *report;
}

Program::Program(const ProgramOptions& options, const Launch& launch)
    : source_path_(host::split(options.source_path, ':')) {
  for (const std::string& operand : options.operands) {
    if (is_source(operand)) {
      source_files_.push_back(operand);
    } else if (!std::exchange(subject_, operand).empty()) {
      throw std::runtime_error("name one class; a program's own arguments go after -- and its name");
    }
  }
  // The lab's own class path comes before one that follows "--".
  if (!options.class_path.empty()) class_path_ = read_launch({"-cp", options.class_path}).class_path;
  take_launch(launch);
  std::ranges::copy_if(class_path_, std::back_inserter(source_files_), is_source);
  std::erase_if(class_path_, is_source);
  if (!source_files_.empty()) compile();
  // What runs is a class by now.
  std::erase_if(flags_, [](const std::string& flag) { return flag.starts_with("--source="); });
  if (class_path_.empty() && launch_.empty()) class_path_ = {"."};
}

void Program::take_launch(const Launch& launch) {
  flags_ = launch.flags;
  arguments_ = launch.arguments;
  if (launch.kind == Launch::Kind::kJar || launch.kind == Launch::Kind::kModule) {
    launch_ = {launch.kind == Launch::Kind::kJar ? "-jar" : "-m", launch.target};
  } else if (launch.kind != Launch::Kind::kNothing) {
    if (!subject_.empty()) {
      arguments_.insert(arguments_.begin(), launch.target);
    } else if (launch.kind == Launch::Kind::kSource || is_source(launch.target)) {
      source_files_.insert(source_files_.begin(), launch.target);
    } else {
      subject_ = launch.target;
    }
  }
  sees_current_folder_ = !source_files_.empty() && launch.class_path == Words{"."};
  if (!sees_current_folder_) class_path_ = class_path_ + launch.class_path;
}

// demi's source launcher takes more than javac does: a byte order mark, a first line for the kernel, and any name for
// the file. Then javac gets a copy.
std::string Program::file_for_javac(const std::string& file) {
  fs::path path = fs::absolute(file);
  std::string text = read_source(file);
  if (!is_source(file) && text.starts_with("#!")) text.erase(0, text.find('\n'));
  std::vector<TopLevelType> types = top_level_types(text);
  auto public_type = std::ranges::find(types, true, &TopLevelType::is_public);
  std::string name = (public_type != types.end() ? public_type->name : path.stem().string()) + ".java";
  source_path_.push_back(path.parent_path());
  if (name == path.filename() && text.size() == fs::file_size(path)) return path;
  host::write_file(folder_ / name, text);
  source_path_.push_back(folder_.path());
  return folder_ / name;
}

void Program::compile() {
  std::string classes = folder_ / "classes";
  Words javac{jdk_tool("javac"),
              "-J-XX:TieredStopAtLevel=1",
              "-J-XX:+UseSerialGC",
              "-g",
              "-proc:none",
              "-encoding",
              "UTF-8",
              "-d",
              classes};
  host::make_folders(classes);
  for (const std::string& file : source_files_) javac.push_back(file_for_javac(file));
  class_path_.insert(class_path_.begin(), classes);
  Words paths{"-cp", joined_path(class_path()), "-sourcepath", joined_path(source_path_)};
  host::Outcome outcome = host::run({.words = javac + flags_for_javac(flags_) + paths});
  if (outcome.status != 0) throw std::runtime_error("javac failed\n" + outcome.err);
  if (subject_.empty()) subject_ = main_class_of(source_files_[0], classes_in(classes));
}

const std::string& Program::subject() const {
  if (subject_.empty()) throw std::runtime_error("name a class or a .java file");
  return subject_;
}

Words Program::flags() const { return flags_ + Words{"-cp", joined_path(class_path())}; }

Words Program::class_path() const { return sees_current_folder_ ? class_path_ + Words{"."} : class_path_; }

Words Program::launch() const {
  if (!launch_.empty()) return launch_ + arguments_;
  return Words{source_files_.empty() ? subject() : find_class(subject()).value_or(subject())} + arguments_;
}

Words Program::classes() const {
  if (!classes_) {
    classes_.emplace();
    for (const std::string& entry : class_path_) classes_ = *std::move(classes_) + classes_in(entry);
  }
  return *classes_;
}

std::optional<std::string> Program::find_class(const std::string& name) const {
  std::set<std::string> matches;
  for (const std::string& klass : classes()) {
    if (klass == name) return klass;
    if (report::names_class(name, klass)) matches.insert(klass);
  }
  if (matches.size() > 1)
    throw std::runtime_error(fmt::format("{} could be any of {}", name, fmt::join(matches, ", ")));
  return matches.empty() ? std::nullopt : std::optional(*matches.begin());
}

std::vector<Source> Program::sources_of(const std::vector<report::Place>& places) const {
  return find_sources(places, source_path_, class_path_, jdk_tool("jar"));
}

}  // namespace demi::lab
