// The messages and the exit status are java's, for scripts look for them.
#include "tools/launcher/out_of_memory.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "tools/launcher/argument_text.h"
#include "vm/diagnostics/heap_dump.h"
#include "vm/objects/exceptions.h"
#include "vm/options.h"

namespace demi {
namespace {

constexpr int kExitStatus = 3;

const OutOfMemoryActions* asked = nullptr;

void run_commands(const std::string& error) {
  dprintf(STDOUT_FILENO, "#\n# %s\n# -XX:OnOutOfMemoryError=\"%s\"\n", error.c_str(),
          join(asked->commands, "\n").c_str());
  for (const std::string& part : split(join(asked->commands, ";"), ';')) {
    size_t start = part.find_first_not_of(' ');
    if (start == std::string::npos) continue;
    std::string command = replace_all(part.substr(start), "%p", std::to_string(getpid()));
    dprintf(STDOUT_FILENO, "#   Executing /bin/sh -c \"%s\"...\n", command.c_str());
    if (std::system(command.c_str()) < 0) std::perror("demi: cannot run that");  // NOLINT(cert-env33-c)
  }
}

void dump_heap(const std::string& error) {
  std::string pid = std::to_string(getpid());
  std::filesystem::path path = replace_all(vm_options.diagnostics.dump_path, "%p", pid);
  if (std::error_code ignored; path.empty() || is_directory(path, ignored)) path /= "java_pid" + pid + ".hprof";
  dprintf(STDOUT_FILENO, "%s\n", error.c_str());
  dprintf(STDOUT_FILENO, "%s", write_heap_dump(*Thread::current(), path).account.c_str());
}

void act(std::string_view message) {
  static std::atomic<bool> has_acted = false;
  if (has_acted.exchange(true)) return;
  std::string error = "java.lang.OutOfMemoryError: " + std::string(message);
  if (vm_options.diagnostics.dumps_heap) dump_heap(error);
  if (!asked->commands.empty()) run_commands(error);
  if (asked->aborts) {
    dprintf(STDOUT_FILENO, "Aborting due to %s\n", error.c_str());
    std::abort();
  }
  if (asked->exits) {
    dprintf(STDOUT_FILENO, "Terminating due to %s\n", error.c_str());
    _exit(kExitStatus);
  }
}

}  // namespace

void act_on_out_of_memory(const OutOfMemoryActions& actions) {
  asked = &actions;
  before_out_of_memory = act;
}

}  // namespace demi
