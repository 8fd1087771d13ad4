// A thread that starts to run stores is_running and then loads its stack_limit; a thread that stops the world stores
// the limits and then loads is_running. All four are sequentially consistent, so one of the two sees the other.
// Compiled downcalls get the same from fences.h.
#include "runtime/threads/safepoint.h"

#include <sched.h>

#include <algorithm>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/threads/details.h"
#include "runtime/threads/fences.h"

namespace demi {
namespace {

// Held for as long as the world is stopped.
Mutex stop_lock{Rank::kStop};
// How many StoppedWorlds the current thread has.
thread_local int stop_depth = 0;
Futex is_stopping = 0;
// The threads that wait for the world to start. The next stop lets them go first, or a run of stops would starve them.
std::atomic<int> held_up = 0;

// Held only briefly, so that threads can come and go while a stop waits for them.
Mutex list_lock{Rank::kThreadList};
std::vector<Thread*> threads;
// The stopping thread's copy.
std::vector<Thread*> stopped_threads;

// The MovableWorlds that wait for critical sections to end. One word changes when a section ends meanwhile, and the
// other when one of them has done waiting.
std::atomic<int> waiting_movers = 0;
Futex sections_ended = 0;
Futex movers_served = 0;

void announce(Futex& word) {
  ++word;
  futex_wake(word);
}

void become_blocked(Thread& thread) {
  thread.details->is_running = kIsBlocked;
  if (thread.stack_limit == Thread::kStopRequest) futex_wake(thread.details->is_running);
}

bool try_to_run(Thread& thread) {
  thread.details->is_running = kIsRunning;
  return thread.stack_limit != Thread::kStopRequest;
}

[[gnu::noinline]] void wait_for_the_world(Thread& thread) {
  ++held_up;
  do {
    become_blocked(thread);
    while (is_stopping != 0) futex_wait(is_stopping, 1);
  } while (!try_to_run(thread));
  --held_up;
}

void request_stop(Thread& requester) {
  std::lock_guard guard(list_lock);
  is_stopping = 1;
  for (Thread* thread : threads) {
    if (thread != &requester) thread->stack_limit = Thread::kStopRequest;
  }
  stopped_threads = threads;
}

void wait_until_blocked(Thread& thread) {
  Futex& is_running = thread.details->is_running;
  if (spin_until([&] { return is_running != kIsRunning; })) return;
  // The deadline is for begin_blocking().
  while (is_running == kIsRunning) futex_wait(is_running, kIsRunning, deadline_after(1, kNanosPerMilli));
}

}  // namespace

void add_thread(Thread& thread) {
  std::lock_guard guard(list_lock);
  thread.stack_limit = is_stopping != 0 ? Thread::kStopRequest : thread.stack_floor;
  threads.push_back(&thread);
}

void remove_thread(Thread& thread) {
  std::lock_guard guard(list_lock);
  std::erase(threads, &thread);
  thread.details->needs_attention = false;
  if (std::exchange(thread.details->critical_depth, 0) != 0) announce(sections_ended);
  become_blocked(thread);
}

// Native code does this at each call into the VM, so it goes without a fence. It may then miss a request that is being
// made just now, and so wake nobody.
void begin_blocking(Thread& thread) {
  thread.details->is_running.store(kIsBlocked, std::memory_order_release);
  if (thread.stack_limit == Thread::kStopRequest) futex_wake(thread.details->is_running);
}

void end_blocking(Thread& thread) {
  if (!try_to_run(thread)) wait_for_the_world(thread);
}

void enter_critical(Thread& thread) { ++thread.details->critical_depth; }

// Without the wait, threads whose sections overlap could keep a collection off for ever.
void leave_critical(Thread& thread) {
  uint32_t served = movers_served;
  if (--thread.details->critical_depth != 0 || waiting_movers == 0) return;
  announce(sections_ended);
  Blocked blocked(thread);
  while (movers_served == served) futex_wait(movers_served, served);
}

// A request to stop outranks it, and gives way to it when the world starts again.
bool request_attention(Thread& thread) {
  if (thread.details->is_running != kIsRunning) return false;
  thread.details->needs_attention = true;
  uintptr_t floor = thread.stack_floor;
  thread.stack_limit.compare_exchange_strong(floor, Thread::kAttentionRequest);
  return true;
}

void demand_attention(Thread& target) { target.details->needs_attention = true; }

bool take_attention(Thread& thread) {
  if (!thread.details->needs_attention) return false;
  // The world may be starting again, and about to renew the request.
  std::lock_guard guard(list_lock);
  thread.details->needs_attention = false;
  uintptr_t request = Thread::kAttentionRequest;
  thread.stack_limit.compare_exchange_strong(request, thread.stack_floor);
  return true;
}

StoppedWorld::StoppedWorld(Thread& thread) {
  if (stop_depth++ > 0) return;
  {
    Blocked blocked(thread);
    stop_lock.lock();
  }
  while (held_up != 0) sched_yield();
  request_stop(thread);
  fence_other_threads();
  for (Thread* other : stopped_threads) {
    if (other != &thread) wait_until_blocked(*other);
  }
  // On their way here, the others may have made threads, or ended.
  std::lock_guard guard(list_lock);
  stopped_threads = threads;
}

StoppedWorld::~StoppedWorld() {
  if (--stop_depth > 0) return;
  {
    std::lock_guard guard(list_lock);
    for (Thread* thread : threads) {
      thread->stack_limit = thread->details->needs_attention ? Thread::kAttentionRequest : thread->stack_floor;
    }
    is_stopping = 0;
  }
  if (held_up != 0) futex_wake(is_stopping);
  stop_lock.unlock();
}

MovableWorld::MovableWorld(Thread& thread, Deadline deadline) {
  auto is_critical = [&](const Thread* other) { return other != &thread && other->details->critical_depth != 0; };
  bool has_waited = false;
  for (;;) {
    uint32_t ended = sections_ended;
    stopped_.emplace(thread);
    if (std::ranges::none_of(all_threads(), is_critical)) break;
    if (!std::exchange(has_waited, true)) ++waiting_movers;
    stopped_.reset();
    if (monotonic_ns() >= deadline) break;
    Blocked blocked(thread);
    futex_wait(sections_ended, ended, deadline);
  }
  if (!has_waited) return;
  --waiting_movers;
  announce(movers_served);
}

std::span<Thread* const> all_threads() { return stopped_threads; }

}  // namespace demi
