// The daemons of the boot sleep through most short runs, and starting and ending their native threads would be a tenth
// of such a run. So that can wait until one may have work, or the run has lasted a while. To Java code they have been
// started, and the scheduler is merely slow.
#pragma once

#include <functional>

#include "runtime/threads/thread.h"

namespace demi {

// Whoever turns this on must go on to call start_postponed_threads_when_due().
void postpone_daemons(bool is_on);
void start_postponed_threads_when_due();

// As start_thread(). One that is not postponed comes after those that were, so it never takes the last that the system
// allows from them.
bool start_or_postpone(Thread& thread, bool is_daemon, std::function<void(Thread&)> body);

// It may be called by a signal handler, or with the world stopped.
void make_postponed_threads_due();

}  // namespace demi
