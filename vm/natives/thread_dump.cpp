#include "vm/natives/thread_dump.h"

#include <algorithm>

#include "runtime/heap/heap.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/safepoint.h"
#include "vm/bytecode/lock_analysis.h"
#include "vm/compiler.h"
#include "vm/interpreter/translation.h"
#include "vm/library/jdk.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"

namespace demi {
namespace {

constexpr int kMostDumpedFrames = 1024;

ThreadStatus status_of(const Thread& thread) { return kThreadStatus.get(thread.java_thread); }
bool is_parked(const Thread& thread) {
  return status_of(thread) == ThreadStatus::kParked || status_of(thread) == ThreadStatus::kTimedParked;
}

const char* describe_status(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kNew: return "NEW";
    case ThreadStatus::kTerminated: return "TERMINATED";
    case ThreadStatus::kSleeping: return "TIMED_WAITING (sleeping)";
    case ThreadStatus::kWaiting: return "WAITING (on object monitor)";
    case ThreadStatus::kTimedWaiting: return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::kParked: return "WAITING (parking)";
    case ThreadStatus::kTimedParked: return "TIMED_WAITING (parking)";
    case ThreadStatus::kBlocked: return "BLOCKED (on object monitor)";
    default: return "RUNNABLE";
  }
}

std::string quoted_name(Object* java_thread) {
  Object* name = jdk::thread.name.get(java_thread);
  return '"' + (name != nullptr ? to_utf8(name) : "") + '"';
}

std::string describe_thread(const Thread& thread) {
  Object* java_thread = thread.java_thread;
  std::string text = quoted_name(java_thread) + " #" + std::to_string(jdk::thread.tid.get(java_thread)) +
                     (kThreadIsDaemon.get(java_thread) ? " daemon" : "") +
                     " prio=" + std::to_string(kThreadPriority.get(java_thread)) +
                     "\n   java.lang.Thread.State: " + describe_status(status_of(thread)) + "\n";
  if (Awaited awaited = awaited_by(thread); awaited.lock != nullptr) {
    text += "\t- waiting for a " + awaited.lock->klass->java_name() +
            (awaited.owner != nullptr ? ", held by " + quoted_name(awaited.owner) : "") + "\n";
  }
  if (thread.acting_thread != java_thread)
    text += "\t- carrying virtual thread #" + std::to_string(jdk::thread.tid.get(thread.acting_thread)) + "\n";
  return text + describe_stack(thread, kMostDumpedFrames) + "\n";
}

// The thread that must let go of a lock before this one can go on, or null.
Thread* holder_of_needed_lock(const Thread& thread, bool only_monitors) {
  if (thread.java_thread == nullptr) return nullptr;
  if (status_of(thread) != ThreadStatus::kBlocked && (only_monitors || !is_parked(thread))) return nullptr;
  Object* owner = awaited_by(thread).owner;
  return owner != nullptr ? thread_of(owner) : nullptr;
}

}  // namespace

Awaited awaited_by(const Thread& thread) {
  if (Object* lock = awaited_object(thread)) {
    for (Thread* other : all_threads()) {
      if (other != &thread && holds_monitor(*other, lock)) return {lock, other->java_thread};
    }
    return {lock};
  }
  Object* blocker = is_parked(thread) ? jdk::thread.park_blocker.get(thread.java_thread) : nullptr;
  bool is_ownable = blocker != nullptr && jdk::abstract_ownable_synchronizer.is_supertype_of(*blocker->klass);
  return {blocker, is_ownable ? jdk::abstract_ownable_synchronizer.exclusive_owner_thread.get(blocker) : nullptr};
}

std::vector<Thread*> deadlocked_threads(bool only_monitors) {
  std::vector<Thread*> deadlocked;
  for (Thread* thread : all_threads()) {
    Thread* holder = holder_of_needed_lock(*thread, only_monitors);
    for (size_t steps = all_threads().size(); holder != nullptr && holder != thread && steps > 0; --steps) {
      holder = holder_of_needed_lock(*holder, only_monitors);
    }
    if (holder == thread) deadlocked.push_back(thread);
  }
  return deadlocked;
}

std::vector<Object*> monitors_held(Thread& thread, const StackWalker* frame) {
  std::vector<Object*> entered;
  const InterpretedFrame* interpreted = frame != nullptr ? frame->interpreted() : nullptr;
  if (interpreted != nullptr) {
    entered.push_back(interpreted->locked);
    // See Translation::stack_base.
    const Value* variables =
        interpreted->slots + (Translation::of(frame->method()).has_subroutines ? frame->method().max_locals : 0);
    for (int variable : locked_variables(frame->method(), frame->bci())) entered.push_back(variables[variable].as_ref);
  } else if (frame != nullptr && !frame->is_suspended()) {
    entered.push_back(the_compiler->reference_in(*frame, std::nullopt));
    for (int variable : locked_variables(frame->method(), frame->bci())) {
      entered.push_back(the_compiler->reference_in(*frame, variable));
    }
  }
  for (const NotedLock& note : noted_locks(thread)) {
    if (note.frame == interpreted && (interpreted != nullptr || frame == nullptr)) entered.push_back(note.object);
  }
  // The thread may be waiting in a monitor, or for it.
  std::erase_if(entered, [&](Object* object) { return object == nullptr || !holds_monitor(thread, object); });
  std::ranges::reverse(entered);
  return entered;
}

OwnedSynchronizers owned_synchronizers() {
  OwnedSynchronizers owned;
  for (Object* synchronizer : java_heap.find_instances(jdk::abstract_ownable_synchronizer.get())) {
    if (Object* owner = jdk::abstract_ownable_synchronizer.exclusive_owner_thread.get(synchronizer))
      owned[owner].push_back(synchronizer);
  }
  return owned;
}

std::string describe_stack(const Thread& thread, int most_frames) {
  std::string text;
  for (StackWalker frame(thread); frame.next();) {
    if (is_hidden_frame(frame.method())) continue;
    if (most_frames-- == 0) return text + "\t...\n";
    text += "\tat " + describe_frame(frame.method(), frame.bci()) + "\n";
  }
  return text;
}

std::string describe_all_threads(Thread& thread) {
  StoppedWorld stopped(thread);
  std::string text = "Full thread dump:\n\n";
  for (Thread* other : all_threads()) {
    if (other->java_thread != nullptr) text += describe_thread(*other);
  }
  for (Thread* other : deadlocked_threads(false)) text += "Deadlocked: " + quoted_name(other->java_thread) + "\n";
  return text;
}

}  // namespace demi
