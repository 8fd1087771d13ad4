// What every Java thread is doing, and whom it waits for.
#pragma once

#include <string>
#include <vector>

#include "runtime/threads/thread.h"

namespace demi {

// The lock that a thread waits for: a monitor, or the blocker of a parked thread.
struct Awaited {
  Object* lock = nullptr;
  // The java.lang.Thread that holds it, if that is known.
  Object* owner = nullptr;
};

// These two need the world stopped, and do not collect.
Awaited awaited_by(const Thread& thread);
// The threads that wait for each other in a cycle.
std::vector<Thread*> deadlocked_threads(bool only_monitors);

// Up to `most_frames` lines, each starting with a tab. It touches no object.
std::string describe_stack(const Thread& thread, int most_frames);
// What SIGQUIT prints.
std::string describe_all_threads(Thread& thread);

}  // namespace demi
