// Stopping the world. A thread is either running, or blocked: in native code, or waiting for something.
#pragma once

#include <span>

#include "runtime/threads/thread.h"

namespace demi {

// A blocked thread touches no object and no handle. Ending the block waits for the world to start again.
void begin_blocking(Thread& thread);
void end_blocking(Thread& thread);

class Blocked {
 public:
  explicit Blocked(Thread& thread) : thread_(thread) { begin_blocking(thread); }
  ~Blocked() { end_blocking(thread_); }
  Blocked(const Blocked&) = delete;
  Blocked& operator=(const Blocked&) = delete;

 private:
  Thread& thread_;
};

// JNI's critical sections, which nest. From the first to the last call the thread stays running, even where it would
// block, so no object moves. Both are called while it is running.
void enter_critical(Thread& thread);
void leave_critical(Thread& thread);

inline void poll(Thread& thread) {
  if (thread.should_stop()) Blocked wait(thread);
}

// For a signal handler: sends the current thread's polls down their slow paths until take_attention(), which says
// whether there was a request. False if the thread is blocked.
bool request_attention(Thread& thread);
bool take_attention(Thread& thread);

// Every other thread is blocked for as long as this lives. Making one may first wait out another thread's stop, and so
// a collection. A plain mutex is safe in a running thread only if no holder of it polls, blocks or allocates.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& thread);
  ~StoppedWorld();
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
};

// Every attached thread. Only while the world is stopped.
std::span<Thread* const> all_threads();

}  // namespace demi
