// The life of a Java thread: what joins a java.lang.Thread to a Thread of the VM.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/threads/handles.h"

namespace demi {

// Boot calls this once String, System and Class are initialized. It makes the first thread groups and the main thread's
// object, and fills in UnsafeConstants.
bool make_main_thread(Thread& thread);

// Gives an attached thread its object. An empty name is "Thread-N", and a null group is the main one.
bool make_java_thread(Thread& thread, std::string_view name, Object* group, bool is_daemon);
// Reports a pending exception as uncaught, runs Thread.exit() and wakes those who join the thread. It stays attached,
// with no object and no JNIEnv.
void end_java_thread(Thread& thread);
// Ends the main thread, and waits until only daemons are left. The thread then has a new object, for the shutdown.
void outlive_user_threads(Thread& thread);

// Null unless the Java thread is alive.
Thread* thread_of(Object* java_thread);
Object* system_thread_group();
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

}  // namespace demi
