// Stopping the world. A thread is either running, or blocked: in native code, or waiting for something.
#pragma once

#include <optional>
#include <span>

#include "runtime/threads/thread.h"
#include "runtime/threads/waiting.h"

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

// JNI's critical sections, which nest. No object moves from the first call to the last. Both are called while the
// thread is running, and leaving may wait for a collection.
void enter_critical(Thread& thread);
void leave_critical(Thread& thread);

inline void poll(Thread& thread) {
  if (thread.should_stop()) Blocked wait(thread);
}

// For a signal handler: sends the current thread's polls down their slow paths until take_attention(), which says
// whether there was a request. False if the thread is blocked.
bool request_attention(Thread& thread);
bool take_attention(Thread& thread);
// The same for any thread, from the end of the present stop of the world.
void demand_attention(Thread& target);

// Every other thread is blocked for as long as this lives. Making one may first wait out another thread's stop, and so
// a collection. A plain mutex is safe in a running thread only if no holder of it polls, blocks or allocates.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& thread);
  ~StoppedWorld();
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
};

// A stopped world in which objects may move. While another thread is in a critical section the world goes on, and the
// threads that leave theirs wait. False if that is still so at the deadline.
class MovableWorld {
 public:
  explicit MovableWorld(Thread& thread, Deadline deadline = kNever);
  explicit operator bool() const { return stopped_.has_value(); }

 private:
  std::optional<StoppedWorld> stopped_;
};

// Every attached thread. Only while the world is stopped.
std::span<Thread* const> all_threads();

}  // namespace demi
