// What every Java thread is doing, and whom it waits for.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/threads/stack_walker.h"
#include "runtime/threads/thread.h"

namespace demi {

// The lock that a thread waits for: a monitor, or the blocker of a parked thread.
struct Awaited {
  Object* lock = nullptr;
  // The java.lang.Thread that holds it, if that is known.
  Object* owner = nullptr;
};

// These four need the world stopped, and do not collect.
Awaited awaited_by(const Thread& thread);
// The threads that wait for each other in a cycle.
std::vector<Thread*> deadlocked_threads(bool only_monitors);
// The monitors that a frame of the thread has entered, from the youngest; with no frame, those that native code has.
// The lock of an object that the compiler has taken apart is left out, as no other thread could want it.
std::vector<Object*> monitors_held(Thread& thread, const StackWalker* frame);
// By the java.lang.Thread that owns them. It searches the whole heap.
using OwnedSynchronizers = std::map<Object*, std::vector<Object*>>;
OwnedSynchronizers owned_synchronizers();

// Up to `most_frames` lines, each starting with a tab. It touches no object.
std::string describe_stack(const Thread& thread, int most_frames);
// In HotSpot's format, which tools parse. Finding the synchronizers that each thread owns takes a search of the heap.
std::string describe_all_threads(Thread& thread, bool with_synchronizers);

}  // namespace demi
