// Running another program to its end, or until the user interrupts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace demi::host {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Command {
  // The program, found on the path, then its arguments. No shell sees them.
  Words words;
  std::string input{};
  // "NAME=value" is added to this process's environment, and "NAME" removed from it.
  Words environment{};
  std::string directory{};
  // Zero is no limit.
  unsigned timeout_seconds = 0;
  // It reads this process's input, not `input`. All that it writes goes to this process's standard error at once.
  bool shares_streams = false;
  // How long it has to end after an interrupt.
  unsigned grace_seconds = 2;
  // For a program that may take long. Others still run after an interrupt, since they may be needed to keep a result.
  bool unless_interrupted = false;
};

struct Outcome {
  // As a shell gives it: 128 plus the signal if there was one, 127 if the program could not be started.
  int status = 0;
  int signal = 0;
  std::string out;
  std::string err;
  int64_t elapsed_ns = 0;
  int64_t peak_resident_kib = 0;

  bool timed_out() const;
};

// Throws std::runtime_error if no process can be made, or if an interrupt forbids it.
Outcome run(const Command& command);

// From here on SIGINT, SIGTERM and SIGHUP are interrupts, and a closed pipe is an error of the write. An interrupt
// sends SIGTERM to the program that is running, which is killed after its grace or at another interrupt, and so is all
// that it started. For a process that runs one program at a time.
void catch_interrupts();
bool interrupted();

}  // namespace demi::host
