#include "runtime/threads/lifecycle.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <vector>

#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/base/memory_limits.h"
#include "runtime/base/tunables.h"
#include "runtime/frames/compiled_frame.h"
#include "runtime/frames/interpreted_frame.h"
#include "runtime/threads/details.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/virtual_threads.h"

namespace demi {
namespace {

constexpr size_t kMinStackSize = 128 * kKiB;
constexpr size_t kSignalStackSize = 128 * kKiB;
constexpr size_t kHandleCount = 1 << 22;

// The interpreter's arrays are sized so that it recurses at least as deep as HotSpot does with the same -Xss.
constexpr size_t kStackBytesPerFrame = 48;
constexpr size_t kStackBytesPerSlot = 4;
// The largest method has this many local variables and operands.
constexpr size_t kMostSlotsInAFrame = 2 * size_t{UINT16_MAX};

// At least what one crossing takes, and the most that all of a thread's may.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kCrossingBytes = 12 * kKiB;
constexpr size_t kMostCrossingBytes = 64 * kMiB;
#else
constexpr size_t kCrossingBytes = 1280;
constexpr size_t kMostCrossingBytes = 16 * kMiB;
#endif
constexpr size_t kDiscountStep = 64 * kKiB;

// Under a limit on what is mapped: what a new thread must leave to the others, and the share of the limit that the
// first thread gets for crossings. The Nth gets an Nth of that.
constexpr size_t kRoomAfterAThread = 16 * kMiB;
constexpr size_t kLimitPerCrossingByte = 64;

// What one ExtraStack adds.
constexpr int kExtraStackLevels = 2;
constexpr ptrdiff_t kExtraStackBytes = 48 * kKiB;
constexpr ptrdiff_t kExtraFrames = 256;
constexpr ptrdiff_t kExtraSlots = 4096;
// Beyond the limits: the ExtraStacks, and the frames that one deoptimization makes.
constexpr size_t kFrameHeadroom = kExtraStackLevels * kExtraFrames + 4096;
constexpr size_t kSlotHeadroom = kExtraStackLevels * kExtraSlots + 2 * kMostSlotsInAFrame;

struct ThreadRecord : Thread {
  ThreadDetails own_details;
};

thread_local Thread* current_thread = nullptr;
// Of a thread that native code made, from before it was attached.
thread_local sigset_t mask_before_attaching;
size_t default_stack_bytes = kMiB;

Mutex records_lock{Rank::kThreadRecords};
std::vector<Thread*> unused_records;
// Of threads that have ended. Mapping memory and touching it afresh is much of what a start costs.
std::vector<Region> spare_memory;
uint32_t record_count = 0;
uint32_t threads_made = 0;

Thread* take_record() {
  std::lock_guard guard(records_lock);
  if (unused_records.empty()) {
    auto* record = new ThreadRecord;
    record->details = &record->own_details;
    record->lock_id = new_lock_id();
    ++record_count;
    unused_records.push_back(record);
  }
  Thread* thread = unused_records.back();
  unused_records.pop_back();
  // Each thread has its own sequence of identity hashes, the same in every run. The factor is odd, so none starts at 0.
  thread->details->hash_state = ++threads_made * 0x9e3779b9;
  return thread;
}

size_t affordable_crossing_bytes() {
  std::lock_guard guard(records_lock);
  return align_up(mapping_limit() / kLimitPerCrossingByte / (record_count - unused_records.size()), kPageSize);
}

void* take_memory(size_t bytes) {
  std::unique_lock guard(records_lock);
  auto spare = std::ranges::find(spare_memory, bytes, &Region::size);
  if (spare == spare_memory.end()) {
    guard.unlock();
    return try_reserve_anywhere(bytes);
  }
  void* memory = at_address<void>(spare->begin);
  spare_memory.erase(spare);
  return memory;
}

void give_back_memory(const ThreadDetails& details) {
  if (!maps_on_demand() && details.stack_bytes <= default_stack_bytes) {
    std::lock_guard guard(records_lock);
    if (spare_memory.size() < tunables::spare_thread_mappings) return spare_memory.push_back(details.memory);
  }
  unreserve(at_address<void>(details.memory.begin), details.memory.size());
}

void discard(Thread& thread) {
  remove_thread(thread);
  ThreadDetails& details = *thread.details;
  give_back_memory(details);
  details.has_permit = false;
  details.processor_clock = 0;
  details.waits = {};
  details.buffer_bytes = details.crossing_bytes = details.discounted_bytes = 0;
  thread.allocation_top = thread.allocation_end = details.buffer_end = thread.stack_floor = 0;
  thread.pending_exception = thread.java_thread = thread.acting_thread = nullptr;
  thread.binding = nullptr;
  std::lock_guard guard(records_lock);
  unused_records.push_back(&thread);
}

template <typename T>
T* carve(uintptr_t& top, size_t count) {
  return at_address<T>(std::exchange(top, top + count * sizeof(T)));
}

Thread* new_thread_record(size_t stack_bytes) {
  size_t frame_count = stack_bytes / kStackBytesPerFrame;
  size_t slot_count = std::max(stack_bytes / kStackBytesPerSlot, kMostSlotsInAFrame);
  size_t bytes = kSignalStackSize + kHandleCount * sizeof(Ref) +
                 (frame_count + kFrameHeadroom) * sizeof(InterpretedFrame) +
                 (slot_count + kSlotHeadroom) * sizeof(Value);
  void* memory = has_room_to_map(stack_bytes + kRoomAfterAThread) ? take_memory(bytes) : nullptr;
  if (memory == nullptr) return nullptr;
  auto top = reinterpret_cast<uintptr_t>(memory);
  if (!ensure_mapped({top, top + kSignalStackSize})) {
    unreserve(memory, bytes);
    return nullptr;
  }

  Thread& thread = *take_record();
  thread.details->memory = {top, top + bytes};
  thread.details->stack_bytes = stack_bytes;
  carve<char>(top, kSignalStackSize);
  thread.frames = carve<InterpretedFrame>(top, frame_count + kFrameHeadroom);
  thread.frames_limit = thread.frames + frame_count;
  thread.slots = carve<Value>(top, slot_count + kSlotHeadroom);
  thread.slots_limit = thread.slots + slot_count;
  thread.handles_top = thread.details->handles = carve<Ref>(top, kHandleCount);
  thread.handles_limit = thread.handles_top + kHandleCount;
  add_thread(thread);
  return &thread;
}

// The thread is running. A request to stop stays in force.
void set_stack_floor(Thread& thread, uintptr_t floor) {
  uintptr_t old_floor = std::exchange(thread.stack_floor, floor);
  thread.stack_limit.compare_exchange_strong(old_floor, floor);
}

// Null checks and mapped files depend on handlers, and a fault whose signal is blocked kills the process.
void unblock_fault_signals() {
  sigset_t faults;
  sigemptyset(&faults);
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigaddset(&faults, number);
  pthread_sigmask(SIG_UNBLOCK, &faults, &mask_before_attaching);
}

void bind_to_native_thread(Thread& thread, uintptr_t stack_floor) {
  current_thread = &thread;
  unblock_fault_signals();
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  thread.details->processor_clock = clock;
  stack_t signal_stack{at_address<void>(thread.details->memory.begin), 0, kSignalStackSize};
  stack_t previous{};
  sigaltstack(&signal_stack, &previous);
  // Native code that has a signal stack of its own keeps it.
  if ((previous.ss_flags & SS_DISABLE) == 0) sigaltstack(&previous, nullptr);
  if (thread_observer != nullptr) thread_observer->thread_begins();
  end_blocking(thread);
  set_stack_floor(thread, stack_floor);
}

void release_signal_stack(const Thread& thread) {
  stack_t signal_stack{};
  sigaltstack(nullptr, &signal_stack);
  if (signal_stack.ss_sp != at_address<void>(thread.details->memory.begin)) return;
  signal_stack.ss_flags = SS_DISABLE;
  sigaltstack(&signal_stack, nullptr);
}

uintptr_t own_stack_floor() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  // A thread that native code made may have a small stack.
  return reinterpret_cast<uintptr_t>(lowest) + std::min(kStackReserve, bytes / 4 * 3);
}

// Asking would allocate, and so give even a thread that only waits an arena of malloc's. The C library keeps its record
// of a thread in the last page of the stack, which is no smaller than was asked for.
uintptr_t floor_of_started_stack(const ThreadDetails& details) {
  return align_up(pthread_self(), kPageSize) - details.stack_bytes;
}

struct Launch {
  Thread& thread;
  std::function<void(Thread&)> body;
};

void* run_thread(void* argument) {
  std::unique_ptr<Launch> launch(static_cast<Launch*>(argument));
  bind_to_native_thread(launch->thread, floor_of_started_stack(*launch->thread.details));
  launch->body(launch->thread);
  detach_current_thread(launch->thread);
  return nullptr;
}

void move_limits(Thread& thread, int levels) {
  thread.details->extra_stack_depth += levels;
  thread.frames_limit += levels * kExtraFrames;
  thread.slots_limit += levels * kExtraSlots;
  set_stack_floor(thread, thread.stack_floor - levels * kExtraStackBytes);
}

size_t usable_stack_size(size_t bytes) { return align_up(std::clamp(bytes, kMinStackSize, kMaxStackSize), kPageSize); }

}  // namespace

Thread* Thread::current() { return current_thread; }

void handles_exhausted() { fatal("a thread holds more than 4,194,304 local references; native code must delete them"); }

void set_default_stack_size(size_t bytes) {
  if (bytes != 0) default_stack_bytes = usable_stack_size(bytes);
}

Thread* new_thread(size_t stack_bytes) {
  return new_thread_record(stack_bytes == 0 ? default_stack_bytes : usable_stack_size(stack_bytes));
}

Thread* attach_current_thread() {
  Thread* thread = new_thread(0);
  if (thread != nullptr) bind_to_native_thread(*thread, own_stack_floor());
  return thread;
}

void detach_current_thread(Thread& thread) {
  if (thread_observer != nullptr) thread_observer->thread_ends();
  release_signal_stack(thread);
  pthread_sigmask(SIG_SETMASK, &mask_before_attaching, nullptr);
  current_thread = nullptr;
  discard(thread);
}

bool start_thread(Thread& thread, std::function<void(Thread&)> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  ThreadDetails& details = *thread.details;
  details.crossing_bytes = std::min(
      {details.stack_bytes / kStackBytesPerFrame * kCrossingBytes, kMostCrossingBytes, affordable_crossing_bytes()});
  pthread_attr_setstacksize(&attributes, details.stack_bytes + details.crossing_bytes + kStackReserve);
  auto* launch = new Launch{thread, std::move(body)};
  pthread_t native{};
  bool is_started = pthread_create(&native, &attributes, run_thread, launch) == 0;
  pthread_attr_destroy(&attributes);
  if (is_started) return true;
  delete launch;
  discard(thread);
  return false;
}

void discount_tier_crossings(Thread& thread) {
  ThreadDetails& details = *thread.details;
  size_t taken = 0;
  for (const Anchor* anchor = thread.anchor; anchor != nullptr; anchor = anchor->previous) taken += kCrossingBytes;
  // In whole steps, or the crossing that an overflow itself makes would always pay for a little more.
  size_t discount = std::clamp(taken / kDiscountStep * kDiscountStep, details.discounted_bytes, details.crossing_bytes);
  set_stack_floor(thread, thread.stack_floor - (discount - std::exchange(details.discounted_bytes, discount)));
}

void withdraw_discount(Thread& thread, uintptr_t floor) {
  thread.details->discounted_bytes -= floor - thread.stack_floor;
  set_stack_floor(thread, floor);
}

int64_t processor_time_ns(const Thread& thread) {
  clockid_t clock = thread.details->processor_clock;
  return clock != 0 ? read_clock_ns(clock) : 0;
}

// Linux names a thread's clock by the complement of its id, above three bits.
int native_thread_id(const Thread& thread) {
  clockid_t clock = thread.details->processor_clock;
  return clock != 0 ? ~(clock >> 3) : 0;
}

// The low bits of a thread's clock say what Linux counts on it. User time is sampled, so it may run ahead of the whole.
int64_t user_time_ns(const Thread& thread) {
  constexpr clockid_t kCountedMask = 3;
  constexpr clockid_t kCountsUserTime = 1;
  clockid_t clock = thread.details->processor_clock;
  if (clock == 0) return 0;
  return std::min(read_clock_ns((clock & ~kCountedMask) | kCountsUserTime), read_clock_ns(clock));
}

ExtraStack::ExtraStack(Thread& thread)
    : thread_(thread), granted_(thread.details->extra_stack_depth < kExtraStackLevels) {
  if (granted_) move_limits(thread_, 1);
}

ExtraStack::~ExtraStack() {
  if (granted_) move_limits(thread_, -1);
}

}  // namespace demi
