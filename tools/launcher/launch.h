// Finding the program's main method and running it.
#pragma once

#include <optional>

#include "runtime/threads/thread.h"
#include "tools/launcher/command_line.h"

namespace demi {

// In a booted VM: those of -javaagent. If one fails, the process ends with a message.
void start_agents(Thread& thread);

// In a booted VM: shows the settings, and answers the query about modules. Returns the exit status if that ends the
// run.
std::optional<int> answer_queries(Thread& thread, const CommandLine& line);

// In a booted VM. Returns the exit status; an exception that main threw is left pending.
int run_program(Thread& thread, const CommandLine& line);

}  // namespace demi
