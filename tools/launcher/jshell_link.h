// jshell holds the process that runs its snippets by a debugger's connection. It needs little of that: to learn that
// the process has ended, and to stop a snippet. This speaks just that much of the Java Debug Wire Protocol. Asked to
// redefine a class, it declines, and jshell then loads a new one.
#pragma once

#include <string>

#include "runtime/threads/thread.h"

namespace demi {

// Connects to the address among the options of -agentlib:jdwp, and answers on a thread of its own. The current thread
// is the one that will run the snippets. If it fails, it has thrown.
bool serve_jshell(Thread& thread, const std::string& options);

}  // namespace demi
