// Running another program to its end. Its three streams are files in memory, so neither side waits for the other.
#include "tools/host/process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <utility>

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

using Clock = std::chrono::steady_clock;

constexpr int kInterrupts[] = {SIGINT, SIGTERM, SIGHUP};
// A closing terminal, and `timeout`, send their signal twice. That is one interrupt.
constexpr std::chrono::seconds kEcho{1};

bool catches_interrupts = false;
// Shared with the handlers.
std::atomic<Clock::time_point> interrupt_time;
std::atomic<pid_t> running_child;
std::atomic<unsigned> running_grace;

void signal_child(int number) {
  int cause = errno;
  if (pid_t child = running_child; child > 0) kill(child, number);
  errno = cause;
}

void on_interrupt(int number) {
  if (!interrupted()) {
    interrupt_time = Clock::now();
    signal_child(SIGTERM);
    std::signal(SIGALRM, [](int) { signal_child(SIGKILL); });
    if (running_child > 0) alarm(running_grace);
  } else if (Clock::now() - interrupt_time.load() > kEcho) {
    if (running_child > 0) return signal_child(SIGKILL);
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

// While it lives, an interrupt waits. So one comes either before the check for it, or when the child is known.
class InterruptsHeld {
 public:
  InterruptsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (int number : kInterrupts) sigaddset(&held, number);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  InterruptsHeld(const InterruptsHeld&) = delete;
  ~InterruptsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// Returns zero in the child.
pid_t start_child(const Command& command) {
  InterruptsHeld held;
  if (command.unless_interrupted && interrupted()) throw std::runtime_error("the program had not started");
  pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command.words[0]);
  running_grace = command.grace_seconds;
  running_child = child;
  if (child == 0 && catches_interrupts) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGTERM, SIG_DFL);
  }
  return child;
}

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    pid_t process = std::atoi(entry.path().filename().c_str());
    // Only a child can be waited for.
    siginfo_t state;
    if (process > 0 && waitid(P_PID, process, &state, WEXITED | WNOHANG | WNOWAIT) == 0) children.push_back(process);
  }
  return children;
}

// What a program started becomes this process's child when its parent ends.
void end_orphans() {
  for (bool has_ended_one = true; std::exchange(has_ended_one, false);) {
    for (pid_t orphan : own_children()) has_ended_one |= kill(orphan, SIGKILL) == 0 && waitpid(orphan, nullptr, 0) > 0;
  }
}

[[noreturn]] void become(Command command, const Streams& streams) {
  for (int i = 0; i < 3 && !command.shares_streams; ++i) dup2(streams[i].descriptor(), i);
  if (command.shares_streams) dup2(STDERR_FILENO, STDOUT_FILENO);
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
  auto start = Clock::now();
  if (pwrite(streams[0].descriptor(), command.input.data(), command.input.size(), 0) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start " + command.words[0]);
  pid_t child = start_child(command);
  if (child == 0) become(command, streams);

  int status = 0;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) continue;
  running_child = 0;
  std::chrono::nanoseconds elapsed = Clock::now() - start;
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (interrupted()) alarm(0);
  if (interrupted() || (catches_interrupts && signal == SIGALRM)) end_orphans();
  return {.status = signal != 0 ? 128 + signal : WEXITSTATUS(status),
          .signal = signal,
          .out = streams[1].text(),
          .err = streams[2].text(),
          .elapsed_ns = elapsed.count(),
          .peak_resident_kib = usage.ru_maxrss};
}

void catch_interrupts() {
  catches_interrupts = true;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (int number : kInterrupts) {
    // As nohup asks.
    if (std::signal(number, on_interrupt) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
  // Programs would inherit SIG_IGN, but do not inherit a handler.
  std::signal(SIGPIPE, [](int) {});
}

bool interrupted() { return interrupt_time.load() != Clock::time_point(); }

}  // namespace demi::host
