// The views of what the VM did: the log, the JSON report, and what the lab asks about classes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jit/options.h"
#include "runtime/threads/thread.h"

namespace demi::report {

struct Options {
  // --log: each is one of log_topics().
  std::vector<std::string> topics;
  // --report: the file to write at exit.
  std::string file;
  // --report-code: "File.java:21" or "Class.method". The report has the code there, compiled at exit if need be.
  std::vector<std::string> code;
  // --sample: how often to look at each thread, in a second of its processor time. Zero is never.
  int sample_rate = 0;
  // --journal: the file to write at exit. Then --journal-limit, and the methods that --journal-keep names.
  std::string journal;
  size_t journal_bytes = 100'000'000;
  std::vector<std::string> journal_keeps;
  // --print-ir: "Class.method".
  std::string print_ir;
  // --inspect: "tables" or "calls". The report describes the main class, which is then neither initialized nor run.
  std::string inspect;
  // --inspect-receivers: a file that names, one on a line, the classes to try as receivers of its calls.
  std::string receivers_file;
  // --record-receivers: the file to write at exit.
  std::string recording_file;
};

std::vector<std::string_view> log_topics();

// Call it before start_jit() and boot. It subscribes to events, adjusts `jit_options` and sets before_halt, each only
// as far as the options ask. Returns what is wrong with them, or nothing. `jit_options` must last until exit.
std::string start(const Options& options, jit::Options& jit_options);

// For Options::inspect, after boot and in place of running the main class. It ends the process.
[[noreturn]] void inspect_and_exit(Thread& thread, const std::string& main_class);

}  // namespace demi::report
