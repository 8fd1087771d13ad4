// demi: runs a Java program.
#include <unistd.h>

#include <cstdio>

#include "jit/jit.h"
#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/threads/lifecycle.h"
#include "tools/launcher/command_line.h"
#include "tools/launcher/fault_report.h"
#include "tools/launcher/find_jdk.h"
#include "tools/launcher/flags.h"
#include "tools/launcher/launch.h"
#include "vm/classfile/format_check.h"
#include "vm/profile/site_counts.h"

namespace demi {
namespace {

// Scripts read the Java version from between the quotes of the first line.
void print_version(FILE* stream, const Jdk& jdk) {
  std::fprintf(stream, "demi %s, Java version \"%s\"\nClass library: %s\n", std::string(vm_version()).c_str(),
               jdk.version.c_str(), jdk.home.c_str());
  std::fflush(stream);
}

// In the form that java has, which tools read.
void print_loaded_class(const Event& event) {
  std::printf("[%.3fs][info][class,load] %s source: %s\n", static_cast<double>(event.time_ns) / kNanosPerSecond,
              event.classes.front()->java_name().c_str(), event.reason.c_str());
  std::fflush(stdout);
}

// On a thread of the VM's own, so that -Xss applies to it.
[[noreturn]] void run_main_thread(const CommandLine& line) {
  Thread& thread = boot_vm();
  if (!line.report.inspect.empty()) report::inspect_and_exit(thread, line.target);
  shut_down_vm(thread, run_program(thread, line));
}

[[noreturn]] void start_vm(CommandLine& line) {
  std::string problem = report::start(line.report, line.jit);
  if (!problem.empty()) throw UsageError(problem);
  if (line.list_classes) subscribe(EventKind::kClassLoaded, print_loaded_class);
  vm_options = line.vm;
  counting_sites = line.count_sites;
  accepts_preview_classes = line.enable_preview;
  install_fault_handlers();
  prepare_vm();
  if (!line.interpret_only) jit::start_jit(line.jit);
  Thread* main_thread = new_thread(0);
  if (main_thread == nullptr || !start_thread(*main_thread, [&](Thread&) { run_main_thread(line); })) {
    throw UsageError("cannot start the main thread; lower -Xss, or raise the limits on memory and processes");
  }
  for (;;) pause();
}

int run(std::span<const std::string> arguments) {
  CommandLine line = parse_command_line(arguments);
  for (const std::string& note : line.notes) std::fprintf(stderr, "%s\n", note.c_str());
  if (line.action == Action::kHelp || line.action == Action::kNone) {
    std::fputs(help_text().c_str(), line.action == Action::kHelp ? stdout : stderr);
    return line.action == Action::kHelp ? 0 : 1;
  }
  Jdk jdk = find_jdk(line.vm.jdk_home);
  if (line.action == Action::kVersion || line.action == Action::kVersionOnStderr) {
    print_version(line.action == Action::kVersion ? stdout : stderr, jdk);
    return 0;
  }
  if (line.show_version) print_version(stderr, jdk);
  line.vm.jdk_home = jdk.home;
  start_vm(line);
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
