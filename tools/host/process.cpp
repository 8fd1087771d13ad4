// Running another program to its end. Its three streams are files in memory, so neither side waits for the other.
#include "tools/host/process.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <system_error>

#include "tools/host/files.h"

namespace demi::host {
namespace {

class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("stream", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string text() const { return read_file("/proc/self/fd/" + std::to_string(descriptor_)); }

 private:
  int descriptor_;
};

using Streams = std::array<MemoryFile, 3>;

[[noreturn]] void become(Command command, const Streams& streams) {
  for (int i = 0; i < 3; ++i) dup2(streams[i].descriptor(), i);
  for (std::string& setting : command.environment) putenv(setting.data());
  std::vector<char*> arguments;
  for (std::string& word : command.words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // The timer outlives exec, and its signal ends a program that has no handler for it.
  alarm(command.timeout_seconds);
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0) execvp(arguments[0], arguments.data());
  perror(arguments[0]);
  _exit(127);
}

}  // namespace

bool Outcome::timed_out() const { return signal == SIGALRM; }

Outcome run(const Command& command) {
  Streams streams;
  auto start = std::chrono::steady_clock::now();
  bool has_input = pwrite(streams[0].descriptor(), command.input.data(), command.input.size(), 0) >= 0;
  pid_t child = has_input ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command.words[0]);
  if (child == 0) become(command, streams);

  int status = 0;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) kill(child, SIGKILL);
  std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {.status = signal != 0 ? 128 + signal : WEXITSTATUS(status),
          .signal = signal,
          .out = streams[1].text(),
          .err = streams[2].text(),
          .elapsed_ns = elapsed.count(),
          .peak_resident_kib = usage.ru_maxrss};
}

}  // namespace demi::host
