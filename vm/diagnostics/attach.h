// Letting the JDK's tools in. One that finds no socket makes a file .attach_pidPID, and sends SIGQUIT.
#pragma once

#include "runtime/threads/thread.h"

namespace demi {

// One thread calls both. The first is for when the process has run for tunables::listing_delay_millis.
void open_to_tools(Thread& thread);
// Starts listening if a tool asks for that, and otherwise prints the threads.
void answer_quit_signal(Thread& thread);

}  // namespace demi
