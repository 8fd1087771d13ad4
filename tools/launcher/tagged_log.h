// -Xlog: a view of the VM's events in the form of java's log, which tools read.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "runtime/base/events.h"

namespace demi {

struct CommandLine;

struct LogOutput {
  // "stdout", "stderr", or "file=" and a path.
  std::string name;
  std::set<EventKind> kinds{};
  std::vector<std::string> decorations{};
};

// `option` is what follows "-Xlog:". Tags for which there is no event join the ignored flags. Throws UsageError.
void add_log(CommandLine& line, const std::string& option);

// Opens the files, subscribes, and lets the beans change what goes to standard output. Throws UsageError.
void start_logs(const std::vector<LogOutput>& outputs);

}  // namespace demi
