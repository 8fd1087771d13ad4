// The kernel keeps a freed huge page for the processor that freed it. A short run that takes its pages on one and ends
// on another therefore leaves none for the next run, and a virtual machine may take longer to get fresh ones from its
// host than the whole run lasts. So a run begins and ends on one processor, unless the scheduler has a reason to move
// it.
#pragma once

#include <functional>

#include "runtime/threads/thread.h"

namespace demi {

// As start_thread(), for a caller that will sleep: the new thread begins on the caller's processor.
bool start_thread_here(Thread& thread, std::function<void(Thread&)> body);

// The last thread to end frees the process's memory, so this moves the others to the caller's processor, if they are
// few. The world is stopped for good.
void end_threads_here();

}  // namespace demi
