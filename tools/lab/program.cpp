// Finding, compiling and running the user's program.
#include "tools/lab/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "tools/lab/sources.h"
#include "vm/linker/finding.h"

namespace demi::lab {
namespace {

namespace fs = std::filesystem;

// After an interrupt, for the program's shutdown hooks and the writing of a large report.
constexpr unsigned kSecondsToReport = 20;

bool is_source(const std::string& word) { return word.ends_with(".java"); }

bool is_one_of(const std::string& word, const Words& words) { return std::ranges::count(words, word) > 0; }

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

}  // namespace

std::string demi_path() { return fs::read_symlink("/proc/self/exe").replace_filename("demi"); }

std::string jdk_tool(const std::string& name) {
  static const std::string home = [] {
    constexpr std::string_view kLabel = "Class library: ";
    host::Outcome version = host::run({{demi_path(), "--version"}});
    size_t label = version.out.find(kLabel);
    if (label == std::string::npos) throw demi_failure(version);
    return host::split(version.out.substr(label + kLabel.size()), '\n').at(0);
  }();
  return home + "/bin/" + name;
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

Program::Program(const ProgramOptions& options) : source_path_(host::split(options.source_path, ':')) {
  class_path_ = host::split(options.class_path, ':');
  for (const std::string& operand : options.operands) {
    if (is_source(operand)) {
      source_files_.push_back(operand);
    } else if (!std::exchange(subject_, operand).empty()) {
      throw std::runtime_error("name one class; a program's own arguments go after -- and its name");
    }
  }
  parse_launch(options.launch);
  std::ranges::copy_if(class_path_, std::back_inserter(source_files_), is_source);
  std::erase_if(class_path_, is_source);
  if (!source_files_.empty()) compile();
  if (class_path_.empty()) class_path_ = host::split(getenv("CLASSPATH") != nullptr ? getenv("CLASSPATH") : ".", ':');
}

void Program::parse_launch(const Words& words) {
  auto word = words.begin();
  for (; word != words.end() && word->starts_with('-') && launch_.empty(); ++word) {
    bool has_value = word + 1 != words.end();
    if (has_value && is_one_of(*word, {"-cp", "-classpath", "--class-path"})) {
      class_path_ = class_path_ + host::split(*++word, ':');
    } else if (has_value && is_one_of(*word, {"-jar", "-m", "--module"})) {
      launch_ = {word[0], word[1]};
      ++word;
    } else {
      flags_.push_back(*word);
      bool takes_value = is_one_of(
          *word, {"-p", "--module-path", "--jdk", "--add-modules", "--add-opens", "--add-exports", "--add-reads"});
      if (has_value && takes_value) flags_.push_back(*++word);
    }
  }
  if (word != words.end() && launch_.empty() && subject_.empty()) {
    if (is_source(*word)) {
      source_files_.insert(source_files_.begin(), *word++);
    } else {
      subject_ = *word++;
    }
  }
  arguments_.assign(word, words.end());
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
  for (const std::string& file : source_files_) {
    fs::path path = fs::absolute(file);
    source_path_.push_back(path.parent_path());
    // javac refuses a byte order mark, so it gets a copy without one.
    std::string text = read_source(file);
    bool has_mark = text.size() != fs::file_size(path);
    javac.push_back(has_mark ? folder_ / path.filename() : path.string());
    if (has_mark) host::write_file(javac.back(), text);
  }
  class_path_.insert(class_path_.begin(), classes);
  host::Outcome outcome =
      host::run({.words = javac + Words{"-cp", joined_path(class_path_), "-sourcepath", joined_path(source_path_)}});
  if (outcome.status != 0) throw std::runtime_error("javac failed\n" + outcome.err);

  if (!subject_.empty()) return;
  Words compiled = classes_in(classes);
  std::erase_if(compiled, [](const std::string& name) { return name.find('$') != std::string::npos; });
  auto named_as_file = std::ranges::find_if(
      compiled, [&](const std::string& name) { return report::names_class(fs::path(source_files_[0]).stem(), name); });
  if (!compiled.empty()) subject_ = named_as_file != compiled.end() ? *named_as_file : compiled[0];
}

const std::string& Program::subject() const {
  if (subject_.empty()) throw std::runtime_error("name a class or a .java file");
  return subject_;
}

Words Program::flags() const { return flags_ + Words{"-cp", joined_path(class_path_)}; }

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
  bool is_jar = !launch_.empty() && launch_[0] == "-jar";
  return find_sources(places, source_path_, is_jar ? Words{launch_[1]} : class_path_);
}

}  // namespace demi::lab
