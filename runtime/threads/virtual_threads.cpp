#include "runtime/threads/virtual_threads.h"

#include <atomic>
#include <utility>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/threads/details.h"

namespace demi {
namespace {

constexpr uint32_t kLockIds = uint32_t{1} << (32 - kThinOwnerShift);
constexpr uint32_t kMostBorrowedIds = kLockIds - kLockIds / 16;

std::atomic<uint32_t> issued_ids = 0;
std::atomic<uint32_t> borrowed_ids = 0;
Mutex ids_lock{Rank::kVirtualThreads};
std::vector<uint32_t> free_ids;

// Those of VirtualThread.state that the VM reads or writes.
enum State : int32_t {
  kRunning = 2,
  kBlocking = 12,
  kBlocked = 13,
  kWaiting = 15,
  kWait = 16,
  kTimedWaiting = 17,
  kTimedWait = 18
};

std::atomic<int32_t>& state_of(Object* thread) { return thread->at<std::atomic<int32_t>>(virtual_thread_layout.state); }
std::atomic<bool>& flag_of(Object* thread, uint32_t offset) { return thread->at<std::atomic<bool>>(offset); }

// A global.
std::atomic_ref<Ref> first_to_unblock() {
  static Ref* const first = new_global(nullptr);
  return std::atomic_ref(*first);
}
std::atomic<Thread*> unblocker = nullptr;

}  // namespace

uint32_t new_lock_id() {
  uint32_t number = ++issued_ids;
  if (number >= kLockIds) fatal("more than 4,194,303 threads may hold a monitor");
  return number << kThinOwnerShift;
}

uint32_t borrow_lock_id(Thread& carrier) {
  if (uint32_t spare = std::exchange(carrier.details->spare_lock_id, 0); spare != 0) return spare;
  ++borrowed_ids;
  std::lock_guard guard(ids_lock);
  if (free_ids.empty()) return new_lock_id();
  uint32_t id = free_ids.back();
  free_ids.pop_back();
  return id;
}

void return_lock_id(Thread& carrier, uint32_t id) {
  uint32_t other = std::exchange(carrier.details->spare_lock_id, id);
  if (other == 0) return;
  --borrowed_ids;
  std::lock_guard guard(ids_lock);
  free_ids.push_back(other);
}

bool may_keep_lock_id() { return borrowed_ids < kMostBorrowedIds; }

bool is_in_running_state(Object* virtual_thread) { return state_of(virtual_thread) == kRunning; }
bool has_interrupt(Object* virtual_thread) { return flag_of(virtual_thread, thread_layout.interrupted); }

void mark_blocking(Object* virtual_thread) { state_of(virtual_thread) = kBlocking; }

void mark_waiting(Object* virtual_thread, int64_t millis) {
  virtual_thread->at<int64_t>(virtual_thread_layout.timeout) = millis;
  state_of(virtual_thread) = millis == 0 ? kWaiting : kTimedWaiting;
}

// In any other state the library looks at the flag before it lets the thread rest.
void mark_notified(Object* virtual_thread) {
  flag_of(virtual_thread, virtual_thread_layout.notified) = true;
  int32_t state = state_of(virtual_thread);
  if (state == kWait || state == kTimedWait) state_of(virtual_thread).compare_exchange_strong(state, kBlocked);
}

void clear_notified(Object* virtual_thread) { flag_of(virtual_thread, virtual_thread_layout.notified) = false; }

void unblock(Object* virtual_thread) {
  if (flag_of(virtual_thread, virtual_thread_layout.on_waiting_list).exchange(true)) return;
  Ref first = first_to_unblock();
  do {
    virtual_thread->store_ref(virtual_thread_layout.next, first);
  } while (!first_to_unblock().compare_exchange_weak(first, virtual_thread));
  if (Thread* waiting = unblocker) wake(*waiting);
}

Object* take_threads_to_unblock(Thread& thread) {
  unblocker = &thread;
  for (;;) {
    if (Object* first = first_to_unblock().exchange(nullptr)) return first;
    wait_for_wake(thread, kNever, Haste::kEager);
  }
}

}  // namespace demi
