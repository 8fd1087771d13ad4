// The user's program, compiled if it came as source, and the VMs that run it.
#pragma once

#include <stdexcept>
#include <string>

#include "tools/host/files.h"
#include "tools/lab/launch.h"
#include "tools/lab/results/results.h"
#include "vm/linker/finding.h"

namespace demi::lab {

// As the command line gives it.
struct ProgramOptions {
  std::string class_path;
  std::string source_path;
  // Source files and class names.
  Words operands;
  // What follows "--", which is a command line of demi's.
  Words launch;
};

// What follows "--". If the lab has a class path of its own, that takes the place of the default.
Launch launch_of(const ProgramOptions& options);

// The demi beside this program, and a tool of the JDK that it runs on.
std::string demi_path();
std::string jdk_tool(const std::string& name);
// Before the first jdk_tool(): of these flags, one may name another JDK.
void choose_jdk(const Words& demi_flags);

// The error to throw when demi has failed, in its own words.
std::runtime_error demi_failure(const host::Outcome& outcome);

struct Observation {
  host::Outcome outcome;
  // Empty if demi wrote none.
  std::optional<report::Report> report;

  const report::Report& require_report() const;
};
// Runs demi with --report. The last two are as in host::Command.
Observation observe(const Words& arguments, unsigned timeout_seconds = 0, bool shares_streams = false);

class Program {
 public:
  // Throws std::runtime_error if a source does not compile.
  explicit Program(const ProgramOptions& options) : Program(options, launch_of(options)) {}
  Program(const ProgramOptions& options, const Launch& launch);

  // The operand that is no source file, or else the main class of the first source.
  const std::string& subject() const;
  // The flags that were given, and the class path.
  Words flags() const;
  Words class_path() const;
  // What to run, and its arguments.
  Words launch() const;

  // Those on the class path, by binary name.
  Words classes() const;
  // The class on the class path that a name, perhaps a short one, stands for; or nothing.
  std::optional<std::string> find_class(const std::string& name) const;

  // The text of those files that can be found.
  std::vector<Source> sources_of(const std::vector<report::Place>& places) const;
  template <typename Places>
  std::vector<Source> sources_of(const Places& places) const {
    return sources_of(std::vector<report::Place>(places.begin(), places.end()));
  }

 private:
  void take_launch(const Launch& launch);
  void compile();
  std::string file_for_javac(const std::string& file);

  host::TemporaryFolder folder_;
  Words class_path_;
  // A source file's program also finds classes in the current folder, but they are not counted as its own.
  bool sees_current_folder_ = false;
  Words source_path_;
  Words source_files_;
  Words flags_;
  std::string subject_;
  // If the program is named by -jar or -m.
  Words launch_;
  Words arguments_;
  mutable std::optional<Words> classes_;
};

}  // namespace demi::lab
