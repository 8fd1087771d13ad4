// demi: runs a Java program.
#include <unistd.h>

#include <cstdio>

#include "jit/jit.h"
#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/postponed.h"
#include "tools/launcher/command_line.h"
#include "tools/launcher/fault_report.h"
#include "tools/launcher/find_jdk.h"
#include "tools/launcher/flags.h"
#include "tools/launcher/java_home.h"
#include "tools/launcher/launch.h"
#include "tools/launcher/tunable_flags.h"
#include "vm/classfile/format_check.h"
#include "vm/library/jdk.h"
#include "vm/loader/image.h"
#include "vm/options.h"
#include "vm/profile/site_counts.h"
#include "vm/startup/boot.h"
#include "vm/startup/cache.h"
#include "vm/upward.h"

namespace demi {
namespace {

// What `jlink --add-options` stored.
std::string built_in_flags(const Jdk& jdk) {
  std::string problem = jdk_image.open(jdk.home);
  if (!problem.empty()) throw UsageError(problem);
  std::span<const uint8_t> text = jdk_image.find("/java.base/jdk/internal/vm/options");
  return {text.begin(), text.end()};
}

// The three lines of java's form are the library's to print.
bool needs_library_for_version(const CommandLine& line) {
  return line.version_stream != nullptr && line.version_form == VersionForm::kJava;
}

void print_version(const CommandLine& line, const Jdk& jdk) {
  FILE* stream = line.version_stream;
  if (line.version_form == VersionForm::kOwn) {
    std::fprintf(stream, "demi %s, Java version \"%s\"\nClass library: %s\n", std::string(vm_version()).c_str(),
                 jdk.version.c_str(), jdk.home.c_str());
  } else if (line.version_form == VersionForm::kJavaLine) {
    std::string build = release_fact(jdk.home, "JAVA_RUNTIME_VERSION");
    std::fprintf(stream, stream == stderr ? "openjdk full version \"%s\"\n" : "openjdk %s\n",
                 (build.empty() ? jdk.version : build).c_str());
  } else if (Thread& thread = *Thread::current(); jdk::version_props.initialized(thread) != nullptr) {
    call_java(thread, jdk::version_props.print.get(), stream == stderr);
  }
  std::fflush(stream);
}

// Returns the exit status, unless a program is to be run.
std::optional<int> print_about_demi(const CommandLine& line, const Jdk& jdk) {
  if (line.version_stream != nullptr) print_version(line, jdk);
  if (line.action == Action::kVersion) return 0;
  if (line.action != Action::kNone) return std::nullopt;
  std::fputs(help_text().c_str(), stderr);
  return 1;
}

// What chooses among the entries of the cache.
std::string program_of(const CommandLine& line) { return line.target + '\0' + *line.class_path; }

// On a thread of the VM's own, so that -Xss applies to it.
[[noreturn]] void run_main_thread(const CommandLine& line, const Jdk& jdk) {
  // Saved classes would not count towards a limit on records.
  Thread& thread = boot_vm(line.record_limit ? "" : program_of(line));
  if (line.jit.uses_saved_code) jit::start_saved_work();
  if (line.record_limit) limit_further_records(*line.record_limit);
  start_agents(thread);
  if (!line.report.inspect.empty()) report::inspect_and_exit(thread, line.target);
  std::optional<int> status = answer_queries(thread, line);
  if (!status) status = print_about_demi(line, jdk);
  shut_down_vm(thread, status ? *status : run_program(thread, line));
}

[[noreturn]] void start_vm(CommandLine& line, const Jdk& jdk) {
  for (const auto& [name, value] : line.tunables) tunables::set(name, value);
  counting_sites = line.count_sites;
  std::string problem = report::start(line.report, line.jit);
  if (!problem.empty()) throw UsageError(problem);
  start_logs(line.logs);
  line.jit.program = program_of(line);
  for (const auto& [name, value] : line.tunables) line.jit.program += '\0' + name + '=' + std::to_string(value);
  line.vm.jdk_home = jdk.home;
  vm_options = line.vm;
  machine_options = line.machine;
  accepts_preview_classes = line.enable_preview;
  act_on_out_of_memory(line.out_of_memory);
  if (line.raises_file_limit) raise_open_file_limit();
  install_fault_handlers();
  map_on_demand_if_limited();
  line.jit.uses_saved_code = uses_saved_code(line, is_watched());
  prepare_vm();
  if (line.execution != Execution::kInterpreted) jit::start_jit(line.jit);
  // Until the main class has been loaded, unless a program's code may run before that.
  postpone_daemons(line.action != Action::kSource && line.vm.agents.empty() && !maps_on_demand());
  Thread* main_thread = new_thread(0);
  if (main_thread == nullptr || !start_thread(*main_thread, [&](Thread&) { run_main_thread(line, jdk); })) {
    throw UsageError("cannot start the main thread; lower -Xss, or raise the limits on memory and processes");
  }
  start_postponed_threads_when_due();
  for (;;) pause();
}

int run(std::vector<std::string> arguments) {
  Entrance entrance = find_entrance();
  bool is_tool = entrance.tool != nullptr;
  if (is_tool) arguments = tool_arguments(*entrance.tool, entrance.home, arguments);
  Jdk jdk;
  auto choose_jdk = [&](const std::string& requested) {
    std::optional<Jdk> of_home = requested.empty() ? jdk_at(entrance.home) : std::nullopt;
    jdk = of_home ? *of_home : find_jdk(requested);
    return built_in_flags(jdk);
  };
  CommandLine line = parse_command_line(arguments, choose_jdk, is_tool);
  if (!entrance.home.empty() && line.version_form == VersionForm::kOwn) line.version_form = VersionForm::kJava;
  if (line.prints_launch) {
    std::string text = launch_text(line);
    std::fwrite(text.data(), 1, text.size(), stdout);
    return 0;
  }
  for (const std::string& note : line.notes) std::fprintf(stderr, "%s\n", note.c_str());
  if (line.action == Action::kHelp || line.action == Action::kHelpOnStderr) {
    std::fputs(help_text().c_str(), line.action == Action::kHelp ? stdout : stderr);
    return 0;
  }
  if (line.action == Action::kListStrategies || line.action == Action::kListTunables) {
    std::fputs((line.action == Action::kListTunables ? tunables_text() : strategies_text()).c_str(), stdout);
    return 0;
  }
  if (line.action == Action::kClearCache) return clear_cache(line.vm.cache_folder) ? 0 : 1;
  if (line.action == Action::kMakeHome) {
    make_java_home(line.target, jdk);
    return 0;
  }
  if (line.action == Action::kPrintHome) {
    std::puts(java_home_for(jdk, entrance).c_str());
    return 0;
  }
  std::fputs(line.echoed_commands.c_str(), stdout);
  std::fflush(stdout);
  bool has_program = line.action != Action::kNone && line.action != Action::kVersion;
  if (!has_program && line.query == Query::kNone && line.shown_settings.empty() && !needs_library_for_version(line)) {
    return print_about_demi(line, jdk).value_or(0);
  }
  try {
    line.vm.java_home = java_home_for(jdk, entrance);
  } catch (const UsageError& error) {
    std::fprintf(stderr, "demi: warning: a JVM that is started from java.home will be HotSpot: %s\n", error.what());
  }
  start_vm(line, jdk);
}

}  // namespace
}  // namespace demi

int main(int argc, char** argv) {
  try {
    return demi::run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const demi::UsageError& error) {
    std::fprintf(stderr, "demi: %s\n", error.what());
    return 1;
  }
}
