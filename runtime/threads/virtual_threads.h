// What monitors need of virtual threads: an id to lock with, and the library's way to block and unblock them.
#pragma once

#include <cstdint>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

// A value for Thread::lock_id that has never been used.
uint32_t new_lock_id();
// There are too few for every virtual thread to have its own. One borrows an id when it is mounted, and keeps it off
// its carrier only for the sake of a monitor.
uint32_t borrow_lock_id(Thread& carrier);
void return_lock_id(Thread& carrier, uint32_t id);
// False if the rest are needed for platform threads and mounted ones.
bool may_keep_lock_id();

// The offsets of java.lang.VirtualThread's fields. They stay zero if its monitors pin it.
struct VirtualThreadLayout {
  uint32_t state;
  uint32_t notified;
  uint32_t on_waiting_list;
  uint32_t next;
  uint32_t timeout;
};
inline VirtualThreadLayout virtual_thread_layout;
inline bool monitors_pin() { return virtual_thread_layout.state == 0; }

// Whether it is running, and not on its way to park or to yield.
bool is_in_running_state(Object* virtual_thread);
bool has_interrupt(Object* virtual_thread);
// These tell the library why the thread is about to leave its carrier. Zero milliseconds are for ever.
void mark_blocking(Object* virtual_thread);
void mark_waiting(Object* virtual_thread, int64_t millis);
// The caller owns the monitor that the thread waits in.
void mark_notified(Object* virtual_thread);
void clear_notified(Object* virtual_thread);

// Has the library schedule a thread that is blocked, or is about to be. It never blocks or collects.
void unblock(Object* virtual_thread);
// For the library's thread that does so: waits for a list of them, which is linked through `next`.
Object* take_threads_to_unblock(Thread& thread);

}  // namespace demi
