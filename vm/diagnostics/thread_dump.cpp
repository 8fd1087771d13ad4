#include "vm/diagnostics/thread_dump.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "runtime/base/clock.h"
#include "runtime/base/concat.h"
#include "runtime/base/files.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/safepoint.h"
#include "vm/bytecode/lock_analysis.h"
#include "vm/compiler.h"
#include "vm/diagnostics/formatting.h"
#include "vm/interpreter/translation.h"
#include "vm/library/jdk.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/options.h"

namespace demi {
namespace {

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

// An object's address, which tells it from the others until the next collection.
std::string name_of(const Object* object) {
  return formatted("<0x%016zx> (a %s)", address_of(object), object->klass->java_name().c_str());
}

const char* activity_of(ThreadStatus status) {
  if (status == ThreadStatus::kBlocked) return "waiting for monitor entry";
  if (status == ThreadStatus::kWaiting || status == ThreadStatus::kTimedWaiting) return "in Object.wait()";
  return status == ThreadStatus::kRunnable ? "runnable" : "waiting on condition";
}

// The kernel notes when each thread began, as the 20th figure after its name. Zero if it does not say.
double age_in_seconds(int native_id) {
  constexpr int kStartField = 20;
  std::string stat = read_file("/proc/self/task/" + std::to_string(native_id) + "/stat", kPageSize).value_or("");
  size_t at = stat.rfind(')');
  for (int field = 0; field < kStartField && at != std::string::npos; ++field) at = stat.find(' ', at + 1);
  if (at == std::string::npos) return 0;
  double began = std::strtod(&stat[at], nullptr) / static_cast<double>(sysconf(_SC_CLK_TCK));
  return std::max(static_cast<double>(read_clock_ns(CLOCK_BOOTTIME)) / kNanosPerSecond - began, 0.0);
}

std::string heading_of(const Thread& thread) {
  Object* java_thread = thread.java_thread;
  int native_id = native_thread_id(thread);
  return quoted_name(java_thread) +
         formatted(" #%ld%s prio=%d os_prio=0 cpu=%sms elapsed=%ss tid=0x%016zx nid=0x%x %s  [0x%016zx]\n",
                   jdk::thread.tid.get(java_thread), kThreadIsDaemon.get(java_thread) ? " daemon" : "",
                   kThreadPriority.get(java_thread),
                   decimal(static_cast<double>(processor_time_ns(thread)) / kNanosPerMilli, 2).c_str(),
                   decimal(age_in_seconds(native_id), 2).c_str(), address_of(&thread), native_id,
                   activity_of(status_of(thread)), address_of(thread.frames)) +
         "   java.lang.Thread.State: " + describe_status(status_of(thread)) + "\n";
}

std::string describe_wait(const Thread& thread, const Method& innermost) {
  Object* lock = awaited_by(thread).lock;
  if (lock == nullptr) return {};
  const char* verb = is_parked(thread)                             ? "parking to wait for "
                     : status_of(thread) != ThreadStatus::kBlocked ? "waiting on"
                     : jdk::object.is(*innermost.holder)           ? "waiting to re-lock in wait()"
                                                                   : "waiting to lock";
  return concat({"\t- ", verb, " ", name_of(lock), "\n"});
}

std::string describe_frames(Thread& thread, StackWalker frame, bool shows_wait) {
  std::string text;
  for (size_t count = 0; count < vm_options.trace_depth && frame.next();) {
    const Method& method = frame.method();
    if (!is_hidden_frame(method)) {
      std::string line = describe_frame(method, frame.bci());
      if (std::string module = describe_module(*method.holder->module); !module.empty())
        line.insert(method.java_name().size() + 1, module + "/");
      text += "\tat " + line + "\n";
      if (count++ == 0 && shows_wait) text += describe_wait(thread, method);
    }
    for (Object* monitor : monitors_held(thread, &frame)) text += "\t- locked " + name_of(monitor) + "\n";
  }
  return text;
}

std::string describe_stacks(Thread& thread) {
  bool is_carrier = thread.acting_thread != thread.java_thread;
  std::string text = describe_frames(thread, StackWalker::of_carrier(thread), !is_carrier);
  if (!is_carrier) return text;
  return text + "   Mounted virtual thread #" + std::to_string(jdk::thread.tid.get(thread.acting_thread)) + "\n" +
         describe_frames(thread, StackWalker(thread), true);
}

std::string describe_synchronizers(const std::vector<Object*>& owned) {
  std::string text = "   Locked ownable synchronizers:\n";
  for (const Object* synchronizer : owned) text += "\t- " + name_of(synchronizer) + "\n";
  return text + (owned.empty() ? "\t- None\n\n" : "\n");
}

// The thread that must let go of a lock before this one can go on, or null.
Thread* holder_of_needed_lock(const Thread& thread, bool only_monitors) {
  if (thread.java_thread == nullptr) return nullptr;
  if (status_of(thread) != ThreadStatus::kBlocked && (only_monitors || !is_parked(thread))) return nullptr;
  Object* owner = awaited_by(thread).owner;
  return owner != nullptr ? thread_of(owner) : nullptr;
}

// Takes the threads of one cycle out of the list.
std::string describe_deadlock(std::vector<Thread*>& deadlocked) {
  std::string waits = "Found one Java-level deadlock:\n=============================\n";
  std::string stacks = "Java stack information for the threads listed above:\n" + std::string(51, '=') + "\n";
  for (Thread* thread = deadlocked.front(); std::erase(deadlocked, thread) != 0;
       thread = holder_of_needed_lock(*thread, false)) {
    auto [lock, owner] = awaited_by(*thread);
    std::string name = quoted_name(thread->java_thread) + ":\n";
    std::string type = lock->klass->java_name();
    waits += name;
    waits += is_parked(*thread)
                 ? formatted("  waiting for ownable synchronizer 0x%016zx, (a %s),\n", address_of(lock), type.c_str())
                 : formatted("  waiting to lock monitor 0x%016zx (object 0x%016zx, a %s),\n",
                             address_of(&lock->lock_word), address_of(lock), type.c_str());
    waits += "  which is held by " + quoted_name(owner) + "\n\n";
    stacks += name + describe_stacks(*thread);
  }
  return waits + stacks + "\n";
}

std::string local_time() {
  time_t now = wall_clock_ns() / kNanosPerSecond;
  tm parts{};
  std::array<char, sizeof "2000-01-01 00:00:00"> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", localtime_r(&now, &parts))};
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

std::string describe_all_threads(Thread& thread, bool with_synchronizers) {
  std::string text = concat({local_time(), "\nFull thread dump ", kVmName, " (", vm_version(),
                             the_compiler != nullptr ? " mixed mode):\n\n" : " interpreted mode):\n\n"});
  StoppedWorld stopped(thread);
  auto owned = with_synchronizers ? owned_synchronizers() : OwnedSynchronizers{};
  for (Thread* other : live_threads()) {
    text += heading_of(*other) + describe_stacks(*other) + "\n";
    if (with_synchronizers) text += describe_synchronizers(owned[other->java_thread]);
  }
  int count = 0;
  for (std::vector<Thread*> left = deadlocked_threads(false); !left.empty(); ++count)
    text += "\n" + describe_deadlock(left);
  if (count != 0) text += formatted("Found %d deadlock%s.\n\n", count, count == 1 ? "" : "s");
  return text;
}

}  // namespace demi
