// How threads come and go, and the room that they have. A Thread record is reused but never freed, so a late wake-up
// through a stale pointer is harmless.
#pragma once

#include <cstddef>
#include <functional>

#include "runtime/threads/thread.h"

namespace demi {

// What lies beneath stack_floor, for native methods, the VM's own C++, and ExtraStack.
inline constexpr size_t kStackReserve = 256 * kKiB;
inline constexpr size_t kMaxStackSize = 1024 * kMiB;

// -Xss: the room for Java frames in a thread that asks for no size of its own. The default is 1 MiB.
void set_default_stack_size(size_t bytes);

// Makes the calling native thread known, and leaves it running. Null if there is no memory for it.
Thread* attach_current_thread();
// The thread is the current one, is running, and has no frames.
void detach_current_thread(Thread& thread);

// A thread that counts as blocked, and has no native thread yet: set its fields, then start it. A stack size of zero
// is the default. Null if there is no memory for it. Neither function blocks or collects, or needs a current thread.
Thread* new_thread(size_t stack_bytes);
// Runs `body` on a new native thread, attached and running, and detaches it afterwards. If the system refuses, the
// thread is discarded and the result is false.
bool start_thread(Thread& thread, std::function<void(Thread&)> body);

// Moves stack_floor, frames_limit and slots_limit into the headroom for as long as it lives: to make a
// StackOverflowError, or to finish a @ReservedStackAccess method. It can be nested twice; deeper, it changes nothing.
class ExtraStack {
 public:
  explicit ExtraStack(Thread& thread);
  ~ExtraStack();
  ExtraStack(const ExtraStack&) = delete;
  ExtraStack& operator=(const ExtraStack&) = delete;

  bool is_granted() const { return granted_; }

 private:
  Thread& thread_;
  bool granted_;
};

// Each passage from compiled code into the interpreter and back takes as much stack as dozens of Java frames. So that a
// recursion can go as deep whichever tiers run it, the passages do not count against the stack size: this lowers
// stack_floor by what they have taken.
void discount_tier_crossings(Thread& thread);
// A discount must not outlast the passages that earned it, so each one ends by putting back the floor that it found.
void withdraw_discount(Thread& thread, uintptr_t floor);

// Whether C++ that recurses, or is about to call Java code, should throw StackOverflowError instead.
inline bool is_stack_exhausted(Thread& thread) {
  auto stack_pointer = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (stack_pointer >= thread.stack_floor) return false;
  discount_tier_crossings(thread);
  return stack_pointer < thread.stack_floor;
}

}  // namespace demi
