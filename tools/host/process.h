// Running another program to its end.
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

// If this process catches a signal meanwhile, the program is killed.
Outcome run(const Command& command);

}  // namespace demi::host
