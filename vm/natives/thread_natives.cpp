// The natives of java.lang.Thread, and Object's wait and notify.
#include <pthread.h>
#include <sched.h>

#include "runtime/base/clock.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"
#include "vm/interpreter/continuations.h"
#include "vm/jni/entry.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/arrays.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/requests.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr size_t kLongestNativeName = 15;

// Shows in debuggers and profilers.
void name_native_thread(Thread& thread, Object* java_thread, Object* name) {
  if (java_thread != thread.java_thread) return;
  std::string text = to_utf8(name);
  pthread_setname_np(pthread_self(), text.substr(0, kLongestNativeName).c_str());
  if (thread_observer != nullptr) thread_observer->thread_is_named(text);
}

void run_java_thread(Thread& thread) {
  Object* java_thread = thread.java_thread;
  name_native_thread(thread, java_thread, jdk::thread.name.get(java_thread));
  if (!jdk::thread.stillborn.exists() || !jdk::thread.stillborn.get(java_thread)) {
    call_java(thread, *java_thread->klass->vtable_methods[jdk::thread.run.get().vtable_index], java_thread);
  }
  end_java_thread(thread);
  release_env(thread);
}

void start(Thread& thread, Object* java_thread) {
  if (start_java_thread(java_thread, run_java_thread)) return;
  throw_new(thread, jdk::out_of_memory_error,
            "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Object* current_java_thread() { return Thread::current()->acting_thread; }
Object* current_carrier() { return Thread::current()->java_thread; }
void set_current_thread(Object* /*carrier*/, Object* java_thread) { Thread::current()->acting_thread = java_thread; }

void yield(Thread& thread) {
  Blocked blocked(thread);
  sched_yield();
}

template <int64_t unit_ns>
void sleep(Thread& thread, int64_t count) {
  if (count < 0) {
    throw_new(thread, jdk::illegal_argument_exception, "timeout value is negative");
  } else if (!sleep_until(thread, deadline_after(count, unit_ns))) {
    throw_new(thread, jdk::interrupted_exception, "sleep interrupted");
  } else if (count == 0) {
    yield(thread);
  }
  heed_requests(thread);
}

// The library has set the flag.
void interrupt(Object* java_thread) {
  if (Thread* target = thread_of(java_thread)) wake(*target);
}

bool holds_lock(Thread& thread, Object* object) {
  if (object == nullptr) throw_null_pointer(thread);
  return object != nullptr && holds_monitor(thread, object);
}

// As on HotSpot, another thread is interrupted too, which ends its waiting.
void stop(Thread& thread, Handle java_thread, Handle error) {
  StoppedWorld stopped(thread);
  Thread* target = thread_of(java_thread.get());
  if (target == &thread) {
    thread.pending_exception = error.get();
  } else if (target == nullptr) {
    jdk::thread.stillborn.set(java_thread.get(), true);
  } else {
    request_throw(*target, error.get());
    jdk::thread.interrupted.set(java_thread.get(), true);
    wake(*target);
  }
}

// The world is stopped.
bool is_running_bytecode(const Thread& thread) {
  StackWalker frame(thread);
  return kThreadStatus.get(thread.java_thread) == ThreadStatus::kRunnable && frame.next() &&
         !frame.method().is_native();
}

// Returns once the thread has come to a halt, so that what it has written stays as it is.
void suspend(Thread& thread, Handle java_thread) {
  for (bool is_first = true;; is_first = false, yield(thread)) {
    StoppedWorld stopped(thread);
    Thread* target = thread_of(java_thread.get());
    if (target != nullptr && is_first) request_suspension(*target);
    if (target == nullptr || !is_about_to_suspend(*target) || !is_running_bytecode(*target)) break;
  }
  heed_requests(thread);
}

void resume(Object* java_thread) {
  if (Thread* target = thread_of(java_thread)) cancel_suspension(*target);
}

Array* dump_threads(Thread& thread, Handle java_threads) {
  Class& trace_class = array_class_of(jdk::stack_trace_element.get());
  return new_filled_array(thread, trace_class, java_threads.array()->length, [&](int i) {
    return stack_trace_of(thread, new_handle(thread, java_threads.array()->get(i)));
  });
}

// The library takes the ids from there itself.
int64_t next_id_address() {
  static int64_t next_id = library_release.second_thread_id;
  return reinterpret_cast<int64_t>(&next_id);
}

// As on HotSpot under Linux, priorities are not passed on to the system.
constexpr BuiltinMethod kThreadMethods[] = {
    builtin<do_nothing>("registerNatives"),
    builtin<current_java_thread>("currentThread"),
    builtin<current_carrier>("currentCarrierThread").in(since(21)),
    builtin<set_current_thread>("setCurrentThread").in(since(21)),
    builtin<next_id_address>("getNextThreadIdOffset").in(since(21)),
    builtin<yield>("yield").native_in(until(17)),
    builtin<yield>("yield0").in(since(21)),
    builtin<sleep<kNanosPerMilli>>("sleep").native_in(until(17)),
    builtin<sleep<1>>("sleep0").in(only(21)),
    builtin<sleep<1>>("sleepNanos0").in(since(25)),
    builtin<stack_trace_of>("getStackTrace0").in(since(21)),
    builtin<start>("start0"),
    builtin<holds_lock>("holdsLock"),
    builtin<dump_threads>("dumpThreads"),
    builtin<all_java_threads>("getThreads"),
    builtin<do_nothing>("setPriority0"),
    builtin<stop>("stop0").in(until(17)),
    builtin<suspend>("suspend0").in(until(17)),
    builtin<resume>("resume0").in(until(17)),
    builtin<interrupt>("interrupt0"),
    builtin<do_nothing>("clearInterruptEvent"),
    builtin<name_native_thread>("setNativeName"),
};
const BuiltinTable kThreadTable(jdk::thread, kThreadMethods);

void throw_not_owner(Thread& thread) {
  throw_new(thread, jdk::illegal_monitor_state_exception, "current thread is not owner");
}

void wait(Thread& thread, Object* object, int64_t millis) {
  if (millis < 0) {
    throw_new(thread, jdk::illegal_argument_exception, "timeout value is negative");
    return;
  }
  WaitResult result = wait_or_suspend(thread, object, millis);
  if (result == WaitResult::kNotOwner) throw_not_owner(thread);
  if (result == WaitResult::kInterrupted) throw_new(thread, jdk::interrupted_exception);
  heed_requests(thread);
}

template <bool all>
void notify(Thread& thread, Object* object) {
  if (!notify_monitor(thread, object, all)) throw_not_owner(thread);
}

constexpr BuiltinMethod kObjectMethods[] = {
    builtin<wait>("wait").native_in(until(17)),
    builtin<wait>("wait0").in(since(21)),
    builtin<notify<false>>("notify"),
    builtin<notify<true>>("notifyAll"),
};
const BuiltinTable kObjectTable(jdk::object, kObjectMethods);

}  // namespace

}  // namespace demi
