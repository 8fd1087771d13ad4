// What a thread is made to do at its next call or loop, or as a sleep, a wait or a park ends: throw the error of
// Thread.stop() or of a fault in a mapped file, or stay suspended.
#pragma once

#include "runtime/threads/thread.h"

namespace demi {

// The world is stopped for these two. A thread that is ending ignores them.
void request_throw(Thread& target, Object* error);
void request_suspension(Thread& target);
void cancel_suspension(const Thread& target);
bool is_suspended(const Thread& target);
// Whether it is suspended, and has yet to notice.
bool is_about_to_suspend(const Thread& target);

// For where Java code has polled. It may block and collect. Returns whether it has thrown.
bool heed_requests(Thread& thread);

// The current thread heeds what has been requested, and gets no requests for as long as this lives.
class NoMoreRequests {
 public:
  explicit NoMoreRequests(Thread& thread);
  ~NoMoreRequests();
  NoMoreRequests(const NoMoreRequests&) = delete;
  NoMoreRequests& operator=(const NoMoreRequests&) = delete;

 private:
  Thread& thread_;
};

}  // namespace demi
