// The life of a Java thread: what joins a java.lang.Thread to a Thread of the VM.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/threads/handles.h"
#include "vm/library/jdk.h"

namespace demi {

// A field that a Thread has itself, or keeps in its FieldHolder. It reads as zero while there is no holder.
template <typename T>
struct ThreadField {
  KnownField<T>& own;
  KnownField<T>& held;

  KnownField<T>& row() const { return own.exists() ? own : held; }
  T get(Object* java_thread) const {
    Object* holder = field_holder_of(java_thread);
    return holder != nullptr ? row().get(holder) : T{};
  }
  void set(Object* java_thread, T value) const {
    if (Object* holder = field_holder_of(java_thread)) row().set(holder, value);
  }
};
inline constexpr ThreadField<ThreadStatus> kThreadStatus{jdk::thread.thread_status,
                                                         jdk::thread_field_holder.thread_status};
inline constexpr ThreadField<bool> kThreadIsDaemon{jdk::thread.daemon, jdk::thread_field_holder.daemon};
inline constexpr ThreadField<int32_t> kThreadPriority{jdk::thread.priority, jdk::thread_field_holder.priority};
inline constexpr ThreadField<int64_t> kThreadStackSize{jdk::thread.stack_size, jdk::thread_field_holder.stack_size};

// Boot calls this once String, System and Class are initialized. It makes the first thread groups and the main thread's
// object.
bool make_main_thread(Thread& thread);

// Gives an attached thread its object. An empty name is "Thread-N", and a null group is the main one.
bool make_java_thread(Thread& thread, std::string_view name, Object* group, bool is_daemon);
// Runs `body` on a new thread that has this object. False if the system has no room for one.
bool start_java_thread(Object* java_thread, void (*body)(Thread&));
// Reports a pending exception as uncaught, runs Thread.exit(), releases the monitors that native code has left held,
// and wakes those who join the thread. It stays attached, with no object.
void end_java_thread(Thread& thread);
// Ends the main thread, and waits until only daemons are left. The thread then has a new object, for the shutdown.
void outlive_user_threads(Thread& thread);

// Stops every other thread's Java code, and then exits as a C program does: native libraries' exit handlers and
// destructors run, and their streams are flushed.
[[noreturn]] void end_process(Thread& thread, int status);
// Runtime.halt(): tells `before_halt`, and ends the process.
[[noreturn]] void halt_vm(Thread& thread, int status);
inline void (*before_halt)(Thread& thread, int status) = nullptr;
// From then on a native thread that would attach or detach must not wait for the world: an exit handler may join it.
inline std::atomic<bool> is_halted = false;

// Null unless the Java thread is alive.
Thread* thread_of(Object* java_thread);
Object* system_thread_group();
// Those whose Java thread is alive. The world is stopped.
std::vector<Thread*> live_threads();
// A Thread[] of those that are alive.
Array* all_java_threads(Thread& thread);

struct ThreadCounts {
  int32_t live;
  int32_t daemons;
  int32_t peak;
  int64_t started;
};
ThreadCounts thread_counts();
void reset_peak_thread_count();
// In bytes, by those that have ended too.
int64_t allocated_by_all_threads(Thread& thread);

}  // namespace demi
