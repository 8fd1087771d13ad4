// demi: runs a Java program.
#include <unistd.h>

#include <cstdio>

#include "jit/jit.h"
#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "runtime/threads/lifecycle.h"
#include "tools/launcher/command_line.h"
#include "tools/launcher/fault_report.h"
#include "tools/launcher/find_jdk.h"
#include "tools/launcher/flags.h"
#include "tools/launcher/launch.h"
#include "tools/launcher/tunable_flags.h"
#include "vm/classfile/format_check.h"
#include "vm/loader/image.h"
#include "vm/options.h"
#include "vm/profile/site_counts.h"
#include "vm/startup/boot.h"

namespace demi {
namespace {

// What `jlink --add-options` stored.
std::string built_in_flags(const Jdk& jdk) {
  std::string problem = jdk_image.open(jdk.home);
  if (!problem.empty()) throw UsageError(problem);
  std::span<const uint8_t> text = jdk_image.find("/java.base/jdk/internal/vm/options");
  return {text.begin(), text.end()};
}

// Scripts read the Java version from between the quotes of the first line.
void print_version(FILE* stream, const Jdk& jdk) {
  std::fprintf(stream, "demi %s, Java version \"%s\"\nClass library: %s\n", std::string(vm_version()).c_str(),
               jdk.version.c_str(), jdk.home.c_str());
  std::fflush(stream);
}

// Returns the exit status, unless a program is to be run.
std::optional<int> print_about_demi(const CommandLine& line, const Jdk& jdk) {
  if (line.version_stream != nullptr) print_version(line.version_stream, jdk);
  if (line.action == Action::kVersion) return 0;
  if (line.action != Action::kNone) return std::nullopt;
  std::fputs(help_text().c_str(), stderr);
  return 1;
}

// On a thread of the VM's own, so that -Xss applies to it.
[[noreturn]] void run_main_thread(const CommandLine& line, const Jdk& jdk) {
  Thread& thread = boot_vm();
  if (line.record_limit) limit_further_records(*line.record_limit);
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
  line.vm.jdk_home = jdk.home;
  vm_options = line.vm;
  machine_options = line.machine;
  accepts_preview_classes = line.enable_preview;
  act_on_out_of_memory(line.out_of_memory);
  if (line.raises_file_limit) raise_open_file_limit();
  install_fault_handlers();
  map_on_demand_if_limited();
  prepare_vm();
  if (line.execution != Execution::kInterpreted) jit::start_jit(line.jit);
  Thread* main_thread = new_thread(0);
  if (main_thread == nullptr || !start_thread(*main_thread, [&](Thread&) { run_main_thread(line, jdk); })) {
    throw UsageError("cannot start the main thread; lower -Xss, or raise the limits on memory and processes");
  }
  for (;;) pause();
}

int run(std::span<const std::string> arguments) {
  Jdk jdk;
  CommandLine line = parse_command_line(arguments, [&](const std::string& requested_jdk) {
    jdk = find_jdk(requested_jdk);
    return built_in_flags(jdk);
  });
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
  bool has_program = line.action != Action::kNone && line.action != Action::kVersion;
  if (has_program || line.query != Query::kNone || !line.shown_settings.empty()) start_vm(line, jdk);
  return print_about_demi(line, jdk).value_or(0);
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
