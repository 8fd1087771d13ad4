// What the launcher tells the VM, and what the VM calls itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/heap/heap.h"

namespace demi {

inline constexpr std::string_view kVmName = "Demitasse";
std::string_view vm_version();

// -ea and -da, for a class, or for a package if the name ends in "...".
struct AssertionRule {
  std::string name;
  bool enabled;
};

// --patch-module
struct ModulePatch {
  std::string module;
  std::vector<std::string> path;
};

// What the JDK's tools and the user can learn of the running process.
struct DiagnosticOptions {
  // Whether jps sees it.
  bool is_listed = true;
  bool allows_attaching = true;
  // Without waiting for a tool to ask.
  bool listens_at_once = false;
  // Whether a tool may load an agent. If nothing was said it may, and the library warns.
  std::optional<bool> allows_late_agents;
  // What SIGQUIT prints besides the threads.
  bool prints_synchronizers = false;
  bool prints_histogram = false;
  // At the first OutOfMemoryError. The path is a file or a folder, in which "%p" stands for the process's id.
  bool dumps_heap = false;
  std::string dump_path;
};

struct VmOptions {
  std::string jdk_home;
  // What programs are told of in its place, so that the JVMs that they start are this one. Empty is jdk_home.
  std::string java_home;
  // System properties; of two with one key, the later wins.
  std::vector<std::pair<std::string, std::string>> properties;
  // The flags as they were given, for RuntimeMXBean.
  std::vector<std::string> arguments;
  HeapOptions heap;
  // Of a thread that asks for no size of its own.
  size_t stack_bytes = kMiB;
  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionRule> assertion_rules;
  std::vector<ModulePatch> patches;
  // -Xbootclasspath/a
  std::vector<std::string> boot_path;
  // What follows each -javaagent: a jar, and perhaps "=" and the agent's options.
  std::vector<std::string> agents;
  DiagnosticOptions diagnostics;
  bool verify = true;
  bool may_unload_classes = true;
  // Whether finalize() is ever called.
  bool finalizes = true;
  // Whether System.gc() does anything.
  bool collects_on_request = true;
  // SIGHUP, SIGINT, SIGTERM and SIGQUIT.
  bool takes_shutdown_signals = true;
  bool traces_throwables = true;
  // The most frames in a stack trace.
  size_t trace_depth = 1024;
  // Whether a NullPointerException says what was null.
  bool explains_nulls = true;
  // Where start-up state is kept between runs. Empty does without.
  std::string cache_folder;
};

// Set before boot, and constant from then on.
inline VmOptions vm_options;

}  // namespace demi
