// How jps finds JVMs: each has a file of counters, /tmp/hsperfdata_USER/PID.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/threads/thread.h"

namespace demi {

// Makes this process's file, which goes at the exit, and removes those of processes that were killed. It does nothing
// if the folder is not the user's alone.
void list_process(Thread& thread);

// The file of any of the user's processes, mapped until it is unmapped. Empty if there is none.
std::span<const char> map_listing(int pid);

// As on the command line. The command is the main class or the jar, and the program's arguments.
std::string given_flags();
std::string given_property(std::string_view key);
inline std::string given_command() { return given_property("sun.java.command"); }

}  // namespace demi
