// An object gets a monitor when its lock is contended, waited on, entered too often, or needed together with its hash.
// Any thread may inflate a lock, because the owner unlocks by compare-and-swap and so notices. Only the collector
// deflates: a running thread that has read a lock word can use its monitor, and one that blocks counts as a user first.
#include "runtime/threads/monitors.h"

#include <algorithm>
#include <vector>

#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/threads/details.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/virtual_threads.h"

namespace demi {
namespace {

constexpr size_t kMaxMonitors = 1 << 25;
constexpr size_t kMonitorsMappedAtOnce = 1024;

// On the stack of a thread in Object.wait(), and in one of its monitor's two circular lists until it is released.
// Or else it is part of a SuspendedWaiter, and has no thread.
struct Waiter {
  Thread* thread = nullptr;
  SuspendedWaiter* suspended = nullptr;
  Waiter* previous = this;
  Waiter* next = this;
  bool is_notified = false;
  std::atomic<bool> is_released = false;
};

class WaiterQueue {
 public:
  Waiter* first() const { return first_; }

  void add(Waiter& waiter) {
    if (first_ == nullptr) {
      first_ = waiter.previous = waiter.next = &waiter;
      return;
    }
    waiter.next = first_;
    waiter.previous = std::exchange(first_->previous, &waiter);
    waiter.previous->next = &waiter;
  }

  void remove(Waiter& waiter) {
    waiter.previous->next = waiter.next;
    waiter.next->previous = waiter.previous;
    if (first_ == &waiter) first_ = waiter.next == &waiter ? nullptr : waiter.next;
  }

 private:
  Waiter* first_ = nullptr;
};

// The tag of a monitor's word says what its release has to do.
constexpr uint32_t kHasBlocked = 1;
constexpr uint32_t kHasNotified = 2;

template <typename Condition>
bool spin_for_lock(Condition is_done) {
  return spin_until(is_done, tunables::first_lock_spin, tunables::last_lock_spin);
}

bool is_count_full(uint32_t word) { return (word & kThinRecursionMask) == kThinRecursionMask; }

// Guards Monitor::line.
Mutex line_lock{Rank::kVirtualThreads};

}  // namespace

// A virtual thread that is a user of a monitor, and may be on no carrier.
struct SuspendedWaiter {
  Monitor& monitor;
  // A global.
  Ref* virtual_thread;
  bool is_in_wait = false;
  // What it had entered before it began to wait.
  uint32_t count = 0;
  uint32_t extra_entries = 0;
  // One whose time is up lines up for the monitor, and stays in the wait set until it has that.
  Waiter in_wait_set{nullptr, this};
  Waiter in_line{nullptr, this};
  bool is_in_line = false;
};

struct Monitor {
  // Zero if it is free. See monitor_table.h.
  Futex word = 0;
  // The threads that are blocked on it, or wait in it.
  std::atomic<uint32_t> users = 0;
  std::atomic<uint32_t> hash = 0;
  // Null if the inflation lost a race.
  Ref object = nullptr;

  // The length of `line`.
  std::atomic<uint32_t> in_line = 0;

  // Only the owner touches these three.
  // The entries beyond those that the word can count.
  uint32_t extra_entries = 0;
  WaiterQueue waiting;
  // Each release of the monitor wakes one of them: to wake a thread sooner would only make it block again.
  WaiterQueue notified;

  // The virtual threads that want it. They heed kHasBlocked as platform threads do. A release wakes one of each kind,
  // since the virtual one may find every carrier blocked here.
  WaiterQueue line;

  bool is_owned_by(const Thread& thread) const { return word >> kThinOwnerShift == thread.lock_id >> kThinOwnerShift; }

  bool try_lock(uint32_t locked) {
    uint32_t free = 0;
    return word.load(std::memory_order_relaxed) == free && word.compare_exchange_strong(free, locked);
  }

  void acquire(Thread& thread) {
    if (!spin_for_lock([&] { return try_lock(thread.lock_id); })) wait_for_lock(thread);
  }

  void wait_for_lock(Thread& thread) {
    add_user(thread);
    set_status(thread, ThreadStatus::kBlocked);
    {
      Blocked blocked(thread);
      // Others may still be blocked when this thread gets it. Until it sleeps again, no release wakes another.
      auto take = [&] { return try_lock(thread.lock_id | kHasBlocked); };
      while (!take()) {
        uint32_t held = word;
        if (held == 0 || !word.compare_exchange_strong(held, held | kHasBlocked)) continue;
        futex_wait(word, held | kHasBlocked);
        if (spin_for_lock(take)) break;
      }
    }
    set_status(thread, ThreadStatus::kRunnable);
    remove_user(thread);
  }

  void add_user(Thread& thread) {
    ++users;
    thread.details->awaited_monitor = this;
  }

  void remove_user(Thread& thread) {
    thread.details->awaited_monitor = nullptr;
    --users;
  }

  void release() {
    Thread* successor = nullptr;
    if (Waiter* waiter = notified.first()) {
      notified.remove(*waiter);
      successor = waiter->thread;
      waiter->is_released = true;
    }
    if ((word.exchange(0) & kHasBlocked) != 0) {
      futex_wake(word, 1);
      if (in_line != 0) unblock_first_in_line();
    }
    if (successor != nullptr) wake(*successor);
  }

  // These two need line_lock.
  void join_line(SuspendedWaiter& waiter) {
    if (std::exchange(waiter.is_in_line, true)) return;
    line.add(waiter.in_line);
    ++in_line;
  }

  void leave_line(SuspendedWaiter& waiter) {
    if (!std::exchange(waiter.is_in_line, false)) return;
    line.remove(waiter.in_line);
    --in_line;
  }

  [[gnu::noinline]] void unblock_first_in_line() {
    std::unique_lock guard(line_lock);
    if (line.first() == nullptr) return;
    Object* virtual_thread = *line.first()->suspended->virtual_thread;
    leave_line(*line.first()->suspended);
    guard.unlock();
    unblock(virtual_thread);
  }

  // False if the waiter is left in the line, where the owner's release will find it.
  bool lock_or_line_up(Thread& thread, SuspendedWaiter& waiter) {
    std::lock_guard guard(line_lock);
    join_line(waiter);
    for (;;) {
      uint32_t held = word;
      if (held != 0 && word.compare_exchange_strong(held, held | kHasBlocked)) return false;
      if (try_lock(thread.lock_id)) break;
    }
    leave_line(waiter);
    // The release that woke this thread has cleared the tag, and has woken a platform thread if one was blocked.
    if (in_line != 0) word |= kHasBlocked;
    return true;
  }

  void notify(SuspendedWaiter& waiter) {
    mark_notified(*waiter.virtual_thread);
    std::lock_guard guard(line_lock);
    join_line(waiter);
    word |= kHasBlocked;
  }
};
static_assert(sizeof(Monitor) == kMonitorSize && offsetof(Monitor, word) == 0);

namespace {

Mutex table_lock{Rank::kMonitors};
size_t table_size = 0;
std::vector<Monitor*> live_monitors;
std::vector<Monitor*> unused_monitors;

Monitor& new_monitor() {
  std::lock_guard guard(table_lock);
  if (monitor_table == nullptr) monitor_table = static_cast<Monitor*>(set_aside(kMaxMonitors * sizeof(Monitor)));
  if (unused_monitors.empty()) {
    if (table_size == kMaxMonitors) fatal("more than 33,554,432 monitors are in use");
    auto next = reinterpret_cast<uintptr_t>(monitor_table + table_size);
    if (table_size % kMonitorsMappedAtOnce == 0 &&
        !ensure_mapped({next, next + kMonitorsMappedAtOnce * sizeof(Monitor)})) {
      fatal("there is no memory for more monitors");
    }
    unused_monitors.push_back(&monitor_table[table_size++]);
  }
  live_monitors.push_back(new (unused_monitors.back()) Monitor);
  unused_monitors.pop_back();
  return *live_monitors.back();
}

uint32_t tag_of(uint32_t word) { return word & kLockTagMask; }
uint32_t payload_of(uint32_t word) { return word >> kLockTagBits; }
uint32_t hashed_word(uint32_t hash) { return hash << kLockTagBits | kHashedTag; }
bool is_thin_lock_of(uint32_t word, const Thread& thread) { return (word & ~kThinRecursionMask) == thread.lock_id; }

Monitor& inflate(Object* object) {
  uint32_t word = object->lock_word;
  if (tag_of(word) == kMonitorTag) return monitor_table[payload_of(word)];
  Monitor& monitor = new_monitor();
  auto inflated = static_cast<uint32_t>(&monitor - monitor_table) << kLockTagBits | kMonitorTag;
  do {
    if (tag_of(word) == kMonitorTag) return monitor_table[payload_of(word)];
    monitor.word.store(tag_of(word) == kThinTag ? word : 0, std::memory_order_relaxed);
    monitor.hash.store(tag_of(word) == kHashedTag ? payload_of(word) : 0, std::memory_order_relaxed);
  } while (!object->lock_word.compare_exchange_strong(word, inflated));
  monitor.object = object;
  return monitor;
}

// True if it took the lock; false if that needs a monitor.
bool enter_thin(Thread& thread, Object* object) {
  bool has_entered = false;
  spin_for_lock([&] {
    uint32_t word = object->lock_word.load(std::memory_order_relaxed);
    if (tag_of(word) != kThinTag) return true;
    if (word != 0 && !is_thin_lock_of(word, thread)) return false;
    if (is_count_full(word)) return true;
    has_entered = object->lock_word.compare_exchange_strong(word, word == 0 ? thread.lock_id : word + kThinRecursion);
    return has_entered;
  });
  return has_entered;
}

uint32_t next_hash(Thread& thread) {
  // Marsaglia's xorshift.
  uint32_t& state = thread.details->hash_state;
  do {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  } while (payload_of(state) == 0);
  return payload_of(state);
}

}  // namespace

bool try_enter_monitor(Thread& thread, Object* object) {
  if (enter_thin(thread, object)) return true;
  Monitor& monitor = inflate(object);
  if (!monitor.is_owned_by(thread)) return spin_for_lock([&] { return monitor.try_lock(thread.lock_id); });
  if (is_count_full(monitor.word)) {
    ++monitor.extra_entries;
  } else {
    monitor.word += kThinRecursion;
  }
  return true;
}

void enter_monitor(Thread& thread, Object* object) {
  if (!try_enter_monitor(thread, object)) inflate(object).wait_for_lock(thread);
}

bool exit_monitor(Thread& thread, Object* object) {
  uint32_t word = object->lock_word;
  while (is_thin_lock_of(word, thread)) {
    if (object->lock_word.compare_exchange_strong(word, word == thread.lock_id ? 0 : word - kThinRecursion))
      return true;
  }
  if (!holds_monitor(thread, object)) return false;
  Monitor& monitor = monitor_table[payload_of(word)];
  if (monitor.extra_entries > 0) {
    --monitor.extra_entries;
  } else if ((monitor.word & kThinRecursionMask) != 0) {
    monitor.word -= kThinRecursion;
  } else {
    monitor.release();
  }
  return true;
}

bool holds_monitor(Thread& thread, Object* object) {
  uint32_t word = object->lock_word;
  return tag_of(word) == kMonitorTag ? monitor_table[payload_of(word)].is_owned_by(thread)
                                     : is_thin_lock_of(word, thread);
}

void enter_noted_monitor(Thread& thread, Object* object, const InterpretedFrame* frame) {
  thread.details->noted_locks.push_back({frame, object});
  enter_monitor(thread, object);
}

bool exit_noted_monitor(Thread& thread, Object* object, const InterpretedFrame* frame) {
  std::vector<NotedLock>& notes = thread.details->noted_locks;
  auto note = std::find_if(notes.rbegin(), notes.rend(),
                           [&](const NotedLock& each) { return each.frame == frame && each.object == object; });
  if (note == notes.rend()) return false;
  notes.erase(std::prev(note.base()));
  return exit_monitor(thread, object);
}

bool exit_noted_monitors(Thread& thread, const InterpretedFrame* frame) {
  std::vector<NotedLock>& notes = thread.details->noted_locks;
  size_t count = notes.size();
  // Only native code's notes can be younger than the frame's.
  for (size_t i = count; i-- > 0 && (notes[i].frame == frame || notes[i].frame == nullptr);) {
    if (notes[i].frame != frame) continue;
    exit_monitor(thread, notes[i].object);
    notes.erase(notes.begin() + static_cast<ptrdiff_t>(i));
  }
  return notes.size() != count;
}

std::span<const NotedLock> noted_locks(const Thread& thread) { return thread.details->noted_locks; }

WaitResult wait_on_monitor(Thread& thread, Object* object, Deadline deadline) {
  if (!holds_monitor(thread, object)) return WaitResult::kNotOwner;
  if (take_interrupt(thread)) return WaitResult::kInterrupted;
  Monitor& monitor = inflate(object);
  Waiter waiter{&thread};
  monitor.add_user(thread);
  monitor.waiting.add(waiter);
  uint32_t count = monitor.word & kThinRecursionMask;
  uint32_t extra_entries = std::exchange(monitor.extra_entries, 0);
  set_status(thread, deadline == kNever ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
  monitor.release();

  wait_until(thread, deadline, [&] { return waiter.is_released.load(); });

  monitor.acquire(thread);
  set_status(thread, ThreadStatus::kRunnable);
  monitor.extra_entries = extra_entries;
  if (!waiter.is_released) (waiter.is_notified ? monitor.notified : monitor.waiting).remove(waiter);
  monitor.word |= count | (monitor.notified.first() != nullptr ? kHasNotified : 0);
  monitor.remove_user(thread);
  // A notification is never lost: a thread that was also interrupted returns normally, with the interrupt still set.
  return !waiter.is_notified && take_interrupt(thread) ? WaitResult::kInterrupted : WaitResult::kWoken;
}

bool notify_monitor(Thread& thread, Object* object, bool all) {
  if (!holds_monitor(thread, object)) return false;
  if (tag_of(object->lock_word) != kMonitorTag) return true;
  Monitor& monitor = inflate(object);
  while (Waiter* waiter = monitor.waiting.first()) {
    monitor.waiting.remove(*waiter);
    waiter->is_notified = true;
    if (waiter->suspended != nullptr) {
      monitor.notify(*waiter->suspended);
    } else {
      monitor.notified.add(*waiter);
      monitor.word |= kHasNotified;
      set_status(*waiter->thread, ThreadStatus::kBlocked);
    }
    if (!all) break;
  }
  return true;
}

SuspendedWaiter& begin_entering(Thread& thread, Object* object) {
  Monitor& monitor = inflate(object);
  ++monitor.users;
  return *new SuspendedWaiter{monitor, new_global(thread.acting_thread)};
}

SuspendedWaiter& begin_waiting(Thread& thread, Object* object) {
  SuspendedWaiter& waiter = begin_entering(thread, object);
  Monitor& monitor = waiter.monitor;
  waiter.is_in_wait = true;
  waiter.count = monitor.word & kThinRecursionMask;
  waiter.extra_entries = std::exchange(monitor.extra_entries, 0);
  monitor.waiting.add(waiter.in_wait_set);
  monitor.release();
  return waiter;
}

std::optional<WaitResult> finish_waiting(Thread& thread, SuspendedWaiter& waiter) {
  Monitor& monitor = waiter.monitor;
  if (!monitor.lock_or_line_up(thread, waiter)) return std::nullopt;
  monitor.word |= waiter.count;
  monitor.extra_entries = waiter.extra_entries;
  WaitResult result = WaitResult::kWoken;
  if (waiter.in_wait_set.is_notified) {
    clear_notified(*waiter.virtual_thread);
  } else if (waiter.is_in_wait) {
    monitor.waiting.remove(waiter.in_wait_set);
    if (has_interrupt(*waiter.virtual_thread)) result = WaitResult::kInterrupted;
  }
  --monitor.users;
  release_global(waiter.virtual_thread);
  delete &waiter;
  return result;
}

int32_t identity_hash(Thread& thread, Object* object) {
  uint32_t word = object->lock_word;
  if (word == 0) {
    uint32_t hashed = hashed_word(next_hash(thread));
    if (object->lock_word.compare_exchange_strong(word, hashed)) word = hashed;
  }
  if (tag_of(word) == kHashedTag) return static_cast<int32_t>(payload_of(word));
  Monitor& monitor = inflate(object);
  uint32_t none = 0;
  if (monitor.hash == none) monitor.hash.compare_exchange_strong(none, next_hash(thread));
  return static_cast<int32_t>(monitor.hash);
}

Object* awaited_object(const Thread& thread) {
  const Monitor* monitor = thread.details->awaited_monitor;
  return monitor != nullptr ? monitor->object.get() : nullptr;
}

void deflate_monitors() {
  std::erase_if(live_monitors, [](Monitor* monitor) {
    if (monitor->object != nullptr) {
      if (monitor->users != 0 || monitor->word != 0) return false;
      monitor->object->lock_word = monitor->hash != 0 ? hashed_word(monitor->hash) : 0;
    }
    unused_monitors.push_back(monitor);
    return true;
  });
}

void visit_monitors(RootVisitor& visitor) {
  for (Monitor* monitor : live_monitors) visitor.visit(monitor->object);
  for (Thread* thread : all_threads()) {
    for (NotedLock& note : thread->details->noted_locks) visitor.visit(note.object);
  }
}

uint32_t exchange_hash_state(Thread& thread, uint32_t state) {
  return std::exchange(thread.details->hash_state, state);
}

}  // namespace demi
