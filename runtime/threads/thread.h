// A native thread that the VM knows. While it is *running* it may hold raw Object pointers, and the world cannot stop
// until it polls or blocks. So a function that takes Thread& may move objects: pointers go stale, handles follow.
// Failure is a pending exception on the thread, with null or false as the result.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/base/value.h"

namespace demi {

struct Anchor;
struct InterpretedFrame;
struct Mount;
struct ThreadDetails;

class Thread {
 public:
  // Null on a thread that is not attached.
  static Thread* current();

  // Code polls by comparing the stack pointer with this. It is stack_floor, or one of the two requests.
  static constexpr uintptr_t kStopRequest = UINTPTR_MAX;
  static constexpr uintptr_t kAttentionRequest = UINTPTR_MAX - 1;
  std::atomic<uintptr_t> stack_limit = 0;
  // The thread's allocation buffer, already zeroed.
  uintptr_t allocation_top = 0;
  uintptr_t allocation_end = 0;
  // The lock word of an object that this thread has locked once. A mounted virtual thread puts its own here.
  uint32_t lock_id = 0;
  Ref pending_exception = nullptr;
  // Its java.lang.Thread, and what Thread.currentThread() gives: the same, or the virtual thread that it carries.
  Ref java_thread = nullptr;
  Ref acting_thread = nullptr;
  // Java code whose stack pointer is below this overflows. There is room beneath for natives and for the VM.
  uintptr_t stack_floor = 0;

  // The youngest of each, or null.
  Anchor* anchor = nullptr;
  InterpretedFrame* top_frame = nullptr;
  // The interpreter's frames and slots. They overflow at the limits, and have headroom beyond them for
  // deoptimization and for making the error.
  InterpretedFrame* frames = nullptr;
  InterpretedFrame* frames_limit = nullptr;
  Value* slots = nullptr;
  Value* slots_limit = nullptr;

  // The handles are a stack of slots that never move.
  Ref* handles_top = nullptr;
  Ref* handles_limit = nullptr;

  // The innermost continuation that it runs, or null.
  Mount* mount = nullptr;
  // How many calls from C++ into Java are under way. No continuation can be suspended across one.
  uint32_t upcalls = 0;

  // What the JDK binding keeps for the thread: its JNIEnv, first of all.
  void* binding = nullptr;
  // What only runtime/threads needs.
  ThreadDetails* details = nullptr;

  bool has_exception() const { return pending_exception != nullptr; }
  bool should_stop() const { return stack_limit.load(std::memory_order_relaxed) >= kAttentionRequest; }
};

}  // namespace demi
