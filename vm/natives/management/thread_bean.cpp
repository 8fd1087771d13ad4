// The bean for threads: counts, times, and what each is doing.
#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/natives/management/beans.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/requests.h"
#include "vm/objects/threads.h"

namespace demi {
namespace {

// What ThreadInfo takes along with a ThreadStatus.
constexpr int32_t kSuspendedFlag = 0x100000;
constexpr int32_t kInNativeFlag = 0x400000;

template <auto field>
auto thread_count() {
  return thread_counts().*field;
}

// Processor time and allocation are always measured. The library remembers whether it is to tell of them.
constexpr BuiltinMethod kVmMethods[] = {
    builtin<constant<true>>("isThreadCpuTimeEnabled"),
    builtin<constant<true>>("isThreadAllocatedMemoryEnabled"),
    builtin<thread_count<&ThreadCounts::started>>("getTotalThreadCount"),
    builtin<thread_count<&ThreadCounts::live>>("getLiveThreadCount"),
    builtin<thread_count<&ThreadCounts::peak>>("getPeakThreadCount"),
    builtin<thread_count<&ThreadCounts::daemons>>("getDaemonThreadCount"),
};
const BuiltinTable kVmTable(jdk::vm_management_impl, kVmMethods);

// Null if it is not alive. The world is stopped.
Thread* thread_with_id(int64_t id) {
  for (Thread* other : all_threads()) {
    if (other->java_thread != nullptr && jdk::thread.tid.get(other->java_thread) == id) return other;
  }
  return nullptr;
}

// Zero is the current thread.
template <int64_t (*measure)(const Thread&)>
int64_t figure_of(Thread& thread, int64_t id) {
  if (id == 0) return measure(thread);
  StoppedWorld stopped(thread);
  Thread* target = thread_with_id(id);
  return target != nullptr ? measure(*target) : kUnknownFigure;
}

template <int64_t (*measure)(const Thread&)>
void figures_of(Thread& thread, Handle ids, Handle figures) {
  StoppedWorld stopped(thread);
  for (int32_t i = 0; i < ids.array()->length; ++i) {
    figures.array()->data<int64_t>()[i] = figure_of<measure>(thread, ids.array()->data<int64_t>()[i]);
  }
}

void set_timing_waits(bool on) { times_waits = on; }

void reset_all_wait_times(Thread& thread) {
  StoppedWorld stopped(thread);
  for (Thread* other : all_threads()) reset_wait_times(*other);
}

// What a ThreadInfo tells, taken while the world is stopped.
struct Snapshot {
  struct Frame {
    Method* method;
    int bci;
  };

  Handle java_thread;
  Handle lock;
  Handle owner;
  int32_t state = 0;
  WaitTally blocked{};
  WaitTally waiting{};
  std::vector<Frame> frames{};
  std::vector<Handle> monitors{};
  // For each monitor, the index of the frame that entered it, or -1.
  std::vector<int32_t> depths{};
  std::vector<Handle> synchronizers{};
};

struct Wanted {
  // Negative for the whole stack.
  int32_t depth;
  bool monitors = false;
  bool synchronizers = false;
};

int32_t state_of(const Thread& target) {
  StackWalker frame(target);
  bool is_in_native = frame.next() && frame.method().is_native() && find_builtin(frame.method()) == nullptr;
  return static_cast<int32_t>(kThreadStatus.get(target.java_thread)) | (is_suspended(target) ? kSuspendedFlag : 0) |
         (is_in_native ? kInNativeFlag : 0);
}

Snapshot take_snapshot(Thread& thread, Thread& target, Wanted wanted) {
  Awaited awaited = awaited_by(target);
  Snapshot snapshot{new_handle(thread, target.java_thread), new_handle(thread, awaited.lock),
                    new_handle(thread, awaited.owner),      state_of(target),
                    wait_tally(target, WaitKind::kBlocked), wait_tally(target, WaitKind::kWaiting)};
  auto add_monitors = [&](const std::vector<Object*>& monitors, int32_t depth) {
    for (Object* monitor : monitors) snapshot.monitors.push_back(new_handle(thread, monitor));
    snapshot.depths.resize(snapshot.monitors.size(), depth);
  };
  for (auto frame = StackWalker::of_carrier(target); frame.next();) {
    auto depth = static_cast<int32_t>(snapshot.frames.size());
    if (depth == wanted.depth && !wanted.monitors) break;
    bool is_shown = depth != wanted.depth && !is_hidden_frame(frame.method());
    if (is_shown) snapshot.frames.push_back({&frame.method(), frame.bci()});
    if (is_shown && frame.method().holder->is_collectable) new_handle(thread, frame.method().holder->mirror);
    if (wanted.monitors) add_monitors(monitors_held(target, &frame), is_shown ? depth : -1);
  }
  if (wanted.monitors) add_monitors(monitors_held(target, nullptr), -1);
  return snapshot;
}

Object* new_info(Thread& thread, const Snapshot& snapshot) {
  HandleScope scope(thread);
  if (jdk::stack_trace_element.initialized(thread) == nullptr) return nullptr;
  Handle element = scope.keep(nullptr);
  Handle trace =
      scope.keep(new_filled_array(thread, jdk::stack_trace_element.get(), snapshot.frames.size(), [&](int i) {
        element.set(new_instance(thread, jdk::stack_trace_element.get()));
        if (element) fill_in_element(thread, element, {snapshot.frames[i].method, snapshot.frames[i].bci});
        return element.get();
      }));
  Handle monitors = scope.keep(array_of(thread, jdk::object, snapshot.monitors));
  Handle synchronizers = scope.keep(array_of(thread, jdk::object, snapshot.synchronizers));
  if (thread.has_exception()) return nullptr;
  Handle depths = scope.keep(new_array(thread, primitive_array_class(Type::kInt), monitors.array()->length));
  if (depths) std::ranges::copy(snapshot.depths, depths.array()->data<int32_t>());
  auto millis = [](WaitTally tally) { return times_waits ? tally.ns / kNanosPerMilli : kUnknownFigure; };
  return construct(thread, jdk::thread_info.init, snapshot.java_thread, snapshot.state, snapshot.lock, snapshot.owner,
                   snapshot.blocked.count, millis(snapshot.blocked), snapshot.waiting.count, millis(snapshot.waiting),
                   trace, monitors, depths, synchronizers);
}

// All as of one moment. Null ids are all the threads, and one that is not alive gets null.
Array* new_infos(Thread& thread, Handle ids, Wanted wanted) {
  std::vector<std::optional<Snapshot>> snapshots;
  {
    StoppedWorld stopped(thread);
    std::vector<Thread*> targets;
    for (int32_t i = 0; ids && i < ids.array()->length; ++i) {
      targets.push_back(thread_with_id(ids.array()->data<int64_t>()[i]));
    }
    if (!ids) targets = live_threads();
    auto owned = wanted.synchronizers ? owned_synchronizers() : OwnedSynchronizers{};
    for (Thread* target : targets) {
      std::optional<Snapshot>& snapshot = snapshots.emplace_back();
      if (target == nullptr) continue;
      snapshot = take_snapshot(thread, *target, wanted);
      for (Object* each : owned[target->java_thread]) snapshot->synchronizers.push_back(new_handle(thread, each));
    }
  }
  return new_filled_array(thread, jdk::thread_info.get(), snapshots.size(), [&](int i) {
    const std::optional<Snapshot>& snapshot = snapshots[i];
    return snapshot ? new_info(thread, *snapshot) : nullptr;
  });
}

void fill_in_infos(Thread& thread, Handle ids, int32_t depth, Handle infos) {
  Array* made = new_infos(thread, ids, {depth});
  for (int32_t i = 0; made != nullptr && i < made->length; ++i) infos.array()->set(i, made->get(i));
}

Array* dump_threads(Thread& thread, Handle ids, bool monitors, bool synchronizers, int32_t depth) {
  return new_infos(thread, ids, {depth, monitors, synchronizers});
}

template <bool only_monitors>
Array* find_deadlocked(Thread& thread) {
  std::vector<Handle> found;
  {
    StoppedWorld stopped(thread);
    for (Thread* other : deadlocked_threads(only_monitors)) found.push_back(new_handle(thread, other->java_thread));
  }
  return found.empty() ? nullptr : array_of(thread, jdk::thread, found);
}

constexpr BuiltinMethod kThreadMethods[] = {
    builtin<all_java_threads>("getThreads"),
    builtin<fill_in_infos>("getThreadInfo1"),
    builtin<dump_threads>("dumpThreads0"),
    builtin<figure_of<processor_time_ns>>("getThreadTotalCpuTime0"),
    builtin<figures_of<processor_time_ns>>("getThreadTotalCpuTime1"),
    builtin<figure_of<user_time_ns>>("getThreadUserCpuTime0"),
    builtin<figures_of<user_time_ns>>("getThreadUserCpuTime1"),
    builtin<figure_of<allocated_bytes>>("getThreadAllocatedMemory0"),
    builtin<figures_of<allocated_bytes>>("getThreadAllocatedMemory1"),
    builtin<allocated_by_all_threads>("getTotalThreadAllocatedMemory"),
    builtin<do_nothing>("setThreadCpuTimeEnabled0"),
    builtin<do_nothing>("setThreadAllocatedMemoryEnabled0"),
    builtin<set_timing_waits>("setThreadContentionMonitoringEnabled0"),
    builtin<reset_all_wait_times>("resetContentionTimes0"),
    builtin<find_deadlocked<true>>("findMonitorDeadlockedThreads0"),
    builtin<find_deadlocked<false>>("findDeadlockedThreads0"),
    builtin<reset_peak_thread_count>("resetPeakThreadCount0"),
};
const BuiltinTable kThreadTable(jdk::thread_impl, kThreadMethods);

}  // namespace
}  // namespace demi
