// demi Program.java: the JDK's own source launcher, with a cache between its compiling and its running.
#pragma once

#include "runtime/threads/thread.h"
#include "tools/launcher/command_line.h"

namespace demi {

// As run_program().
int run_source_file(Thread& thread, const CommandLine& line);

}  // namespace demi
