#include "vm/objects/threads.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/postponed.h"
#include "runtime/threads/safepoint.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/requests.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr int32_t kNormalPriority = 5;

Ref* system_group = nullptr;
Ref* main_group = nullptr;

Mutex counts_lock{Rank::kThreadCounts};
ThreadCounts counts{};
// The live threads that are not daemons.
Futex user_threads = 0;
std::atomic<int64_t> allocated_by_ended = 0;

// `change` is 1 or -1.
void count_thread(bool is_daemon, int change) {
  std::lock_guard guard(counts_lock);
  counts.live += change;
  counts.peak = std::max(counts.peak, counts.live);
  if (change > 0) ++counts.started;
  if (is_daemon) {
    counts.daemons += change;
  } else if ((user_threads += change) <= 1) {
    futex_wake(user_threads);
  }
}

void join_records(Thread& thread, Object* java_thread) {
  thread.java_thread = thread.acting_thread = java_thread;
  jdk::thread.eetop.set(java_thread, &thread);
}

// Returns the Java thread.
Object* part_records(Thread& thread) {
  jdk::thread.eetop.set(thread.java_thread, nullptr);
  thread.acting_thread = nullptr;
  return std::exchange(thread.java_thread, nullptr);
}

bool make_groups(Thread& thread) {
  if (jdk::thread_group.initialized(thread) == nullptr) return false;
  system_group = new_global(new_instance(thread, jdk::thread_group.get()));
  if (!thread.has_exception()) call_java(thread, jdk::thread_group.init_system.get(), Handle(system_group));
  if (!thread.has_exception()) main_group = new_global(new_instance(thread, jdk::thread_group.get()));
  Object* name = thread.has_exception() ? nullptr : new_string(thread, "main");
  if (name == nullptr) return false;
  // Where the public constructor checks access, it needs a current thread.
  if (jdk::thread_group.init_child.exists()) {
    call_java(thread, jdk::thread_group.init_child.get(), Handle(main_group), static_cast<Object*>(nullptr),
              Handle(system_group), name);
  } else {
    call_java(thread, jdk::thread_group.init_public.get(), Handle(main_group), Handle(system_group), name);
  }
  return !thread.has_exception();
}

void report_uncaught_exception(Thread& thread) {
  Object* uncaught = take_exception(thread);
  call_java(thread, jdk::thread.dispatch_uncaught_exception.get(), thread.java_thread.get(), uncaught);
  if (Object* second = take_exception(thread)) {
    std::fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                 second->klass->java_name().c_str(), to_utf8(jdk::thread.name.get(thread.java_thread)).c_str());
  }
}

bool construct_java_thread(Thread& thread, std::string_view name, Object* group, bool is_daemon, bool joins_group) {
  HandleScope scope(thread);
  Handle parent = scope.keep(group != nullptr ? group : main_group->get());
  Handle text = scope.keep(name.empty() ? nullptr : new_string(thread, name));
  Handle made = scope.keep(thread.has_exception() ? nullptr : new_instance(thread, jdk::thread.get()));
  if (!made) return false;
  // The constructor inherits from the current thread, which is the new one itself.
  join_records(thread, made.get());
  kThreadPriority.set(made.get(), kNormalPriority);
  call_java(thread, (text ? jdk::thread.init_named : jdk::thread.init_unnamed).get(), made, parent, text);
  kThreadIsDaemon.set(made.get(), is_daemon);
  if (joins_group && !thread.has_exception()) call_java(thread, jdk::thread_group.add.get(), parent, made);
  if (thread.has_exception()) {
    part_records(thread);
    return false;
  }
  if (thread_observer != nullptr) thread_observer->thread_is_named(to_utf8(jdk::thread.name.get(made.get())));
  set_status(thread, ThreadStatus::kRunnable);
  count_thread(is_daemon, 1);
  return true;
}

// The last thread to end frees the process's huge pages, and the kernel keeps them for that thread's processor. If they
// were taken on another, the next run finds none there, and a virtual machine may take longer to get fresh ones from
// its host than a short run lasts. Many threads, though, would be slow to end one after another.
void end_threads_here() {
  constexpr size_t kMostMoved = 16;
  if (all_threads().size() > kMostMoved) return;
  cpu_set_t here;
  CPU_ZERO(&here);
  CPU_SET(sched_getcpu(), &here);
  auto move_here = [&, own = gettid()](int id) {
    if (id != 0 && id != own) sched_setaffinity(id, sizeof here, &here);
  };
  move_here(getpid());
  for (const Thread* each : all_threads()) move_here(native_thread_id(*each));
}

}  // namespace

bool make_main_thread(Thread& thread) {
  thread_layout = {kThreadStatus.row().offset(), jdk::thread.interrupted.offset(),
                   jdk::thread.field_holder.exists() ? jdk::thread.field_holder.offset() : 0};
  // If groups list their threads, System.initPhase1 adds this one.
  return make_groups(thread) && jdk::thread.initialized(thread) != nullptr &&
         construct_java_thread(thread, "main", nullptr, false, false);
}

bool make_java_thread(Thread& thread, std::string_view name, Object* group, bool is_daemon) {
  return construct_java_thread(thread, name, group, is_daemon, jdk::thread_group.add.exists());
}

bool start_java_thread(Object* java_thread, void (*body)(Thread&)) {
  bool is_daemon = kThreadIsDaemon.get(java_thread);
  if (Thread* started = new_thread(std::max<int64_t>(kThreadStackSize.get(java_thread), 0))) {
    join_records(*started, java_thread);
    set_status(*started, ThreadStatus::kRunnable);
    count_thread(is_daemon, 1);
    if (start_or_postpone(*started, is_daemon, body)) return true;
    count_thread(is_daemon, -1);
    jdk::thread.eetop.set(java_thread, nullptr);
    kThreadStatus.set(java_thread, ThreadStatus::kNew);
  }
  return false;
}

void end_java_thread(Thread& thread) {
  NoMoreRequests is_ending(thread);
  if (thread.has_exception()) report_uncaught_exception(thread);
  call_java(thread, jdk::thread.exit.get(), thread.java_thread.get());
  take_exception(thread);
  exit_noted_monitors(thread, nullptr);

  enter_monitor(thread, thread.java_thread);
  set_status(thread, ThreadStatus::kTerminated);
  Object* ended = part_records(thread);
  count_thread(kThreadIsDaemon.get(ended), -1);
  notify_monitor(thread, ended, true);
  exit_monitor(thread, ended);
  allocated_by_ended += allocated_bytes(thread);
  reset_allocated_bytes(thread);
}

void outlive_user_threads(Thread& thread) {
  end_java_thread(thread);
  // The main group destroys itself with its last thread, if the program has made it a daemon group.
  for (Ref* group : {main_group, system_group}) {
    if (make_java_thread(thread, "DestroyJavaVM", *group, false)) break;
    take_exception(thread);
  }
  uint32_t own = thread.java_thread != nullptr ? 1 : 0;
  Blocked blocked(thread);
  for (uint32_t left = user_threads; left > own; left = user_threads) futex_wait(user_threads, left);
}

void end_process(Thread& thread, int status) {
  is_halted = true;
  StoppedWorld for_good(thread);
  end_threads_here();
  Blocked as_native_code_expects(thread);
  std::exit(status);
}

Thread* thread_of(Object* java_thread) { return jdk::thread.eetop.get(java_thread); }

Object* system_thread_group() { return *system_group; }

std::vector<Thread*> live_threads() {
  std::vector<Thread*> alive;
  for (Thread* other : all_threads()) {
    Object* java_thread = other->java_thread;
    if (java_thread != nullptr && kThreadStatus.get(java_thread) != ThreadStatus::kNew) alive.push_back(other);
  }
  return alive;
}

Array* all_java_threads(Thread& thread) {
  HandleScope scope(thread);
  std::vector<Handle> alive;
  {
    StoppedWorld stopped(thread);
    for (Thread* other : live_threads()) alive.push_back(scope.keep(other->java_thread));
  }
  Array* all = new_array(thread, array_class_of(jdk::thread.get()), static_cast<int32_t>(alive.size()));
  for (int32_t i = 0; all != nullptr && i < all->length; ++i) all->set(i, alive[i].get());
  return all;
}

ThreadCounts thread_counts() {
  std::lock_guard guard(counts_lock);
  return counts;
}

void reset_peak_thread_count() {
  std::lock_guard guard(counts_lock);
  counts.peak = counts.live;
}

int64_t allocated_by_all_threads(Thread& thread) {
  StoppedWorld stopped(thread);
  int64_t bytes = allocated_by_ended;
  for (Thread* other : all_threads()) bytes += allocated_bytes(*other);
  return bytes;
}

void halt_vm(Thread& thread, int status) {
  if (before_halt != nullptr) before_halt(thread, status);
  end_process(thread, status);
}

}  // namespace demi
