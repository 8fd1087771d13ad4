// Starting the one VM of a process, and shutting it down.
#pragma once

#include <string_view>

#include "runtime/threads/thread.h"

namespace demi {

// Makes the heap, after which threads may be started.
void prepare_vm();
// Makes the calling thread Java's main thread, and starts the class library on it; a thread that the VM does not know
// prepares the VM first. The thread is left running. If that fails, the process ends with a message and status 1.
// `program` is whatever tells one program from another, for the classes that are saved for it; empty does without.
Thread& boot_vm(std::string_view program = {});

// Ends the main thread, waits for the other non-daemon threads, runs the shutdown hooks, and halts.
[[noreturn]] void shut_down_vm(Thread& thread, int status);

}  // namespace demi
