// Finding the program's main method and running it.
#pragma once

#include "runtime/threads/thread.h"
#include "tools/launcher/command_line.h"

namespace demi {

// In a booted VM. Returns the exit status; an exception that main threw is left pending.
int run_program(Thread& thread, const CommandLine& line);

}  // namespace demi
