// Compiling Java source text, and running demi on it.
#include "tests/support/java.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace demi::test {

std::string built(const std::string& name) { return DEMI_BUILD_DIR "/" + name; }
std::string source_path(const std::string& name) { return DEMI_SOURCE_DIR "/" + name; }

int jdk_release() {
  const char* chosen = std::getenv("DEMI_TEST_JDK");
  return chosen != nullptr ? std::stoi(chosen) : 17;
}

std::string jdk_home(int release) {
  std::string home = built("tests/jdks/") + std::to_string(release);
  if (!host::exists(home)) throw std::runtime_error("there is no " + home + ": scripts/test makes that link to a JDK");
  return home;
}

std::string jdk_tool(const std::string& name) { return jdk_home() + "/bin/" + name; }

std::string compile_java(const std::string& source, const std::string& file) {
  std::string key = std::filesystem::canonical(jdk_home()).string() + file + source;
  std::string classes = DEMI_TEST_STORE "/classes/" + std::to_string(std::hash<std::string>()(key));
  if (host::exists(classes)) return classes;

  std::string draft = classes + "." + std::to_string(getpid());
  host::make_folders(draft);
  host::write_file(draft + "/" + file, source);
  Outcome javac = run({{jdk_tool("javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-proc:none",
                        "-encoding", "UTF-8", "-d", draft, draft + "/" + file}});
  if (javac.status != 0) throw std::runtime_error(javac.err);
  // This fails if another test has just compiled the same text, which is as good.
  rename(draft.c_str(), classes.c_str());
  return classes;
}

Outcome run(host::Command command) {
  command.environment = Words{"LC_ALL=C.UTF-8", "XDG_CACHE_HOME=" + built("tests/cache"),
                              "XDG_DATA_HOME=" + built("tests/data"), "JAVA_HOME=" + jdk_home()} +
                        command.environment;
  if (command.timeout_seconds == 0) command.timeout_seconds = 120;
  return host::run(command);
}

Outcome run_demi(const Words& arguments) { return run({Words{built("demi")} + arguments}); }

Outcome run_main(const std::string& source, const Words& flags) {
  return run_demi(flags + Words{"-cp", compile_java(source), "Main"});
}

Outcome run_main_on_java(const std::string& source, const Words& flags) {
  return run({Words{jdk_tool("java")} + flags + Words{"-cp", compile_java(source), "Main"}});
}

Observed observe_main(const std::string& source, const Words& flags) {
  host::TemporaryFolder folder;
  std::string file = folder / "report.json";
  Outcome outcome = run_main(source, flags + Words{"--report=" + file});
  if (!host::exists(file)) throw std::runtime_error("demi wrote no report: " + outcome.err);
  return {outcome, report::parse_report(host::read_file(file))};
}

int line_of(std::string_view source, std::string_view marker) {
  size_t found = source.find(marker);
  if (found == std::string_view::npos) throw std::runtime_error("no line holds " + std::string(marker));
  return 1 + static_cast<int>(std::count(source.begin(), source.begin() + found, '\n'));
}

}  // namespace demi::test
