#include "runtime/threads/waiting.h"

#include <algorithm>
#include <optional>

#include "runtime/base/machine.h"
#include "runtime/base/tunables.h"
#include "runtime/objects/object.h"
#include "runtime/threads/details.h"
#include "runtime/threads/safepoint.h"

namespace demi {
namespace {

// The states of ThreadDetails::alarm. Waking a thread that is not asleep costs no system call.
enum Alarm : uint32_t { kQuiet, kRung, kAsleep };

std::atomic<bool>& interrupt_flag(Thread& thread) {
  return thread.java_thread->at<std::atomic<bool>>(thread_layout.interrupted);
}

ThreadStatus& status_of(const Thread& thread) {
  return field_holder_of(thread.java_thread)->at<ThreadStatus>(thread_layout.status);
}

std::optional<WaitKind> wait_kind_of(ThreadStatus status) {
  if (status == ThreadStatus::kBlocked) return WaitKind::kBlocked;
  return status > ThreadStatus::kRunnable ? std::optional(WaitKind::kWaiting) : std::nullopt;
}

WaitTally& tally_of(const Thread& thread, WaitKind kind) { return thread.details->waits[static_cast<size_t>(kind)]; }

}  // namespace

Object* field_holder_of(Object* java_thread) {
  return thread_layout.holder == 0 ? java_thread : java_thread->load_ref(thread_layout.holder);
}

void set_status(Thread& thread, ThreadStatus status) {
  if (thread.java_thread == nullptr || field_holder_of(thread.java_thread) == nullptr) return;
  std::optional<WaitKind> ended = wait_kind_of(std::exchange(status_of(thread), status));
  std::optional<WaitKind> begun = wait_kind_of(status);
  if (ended == begun) return;
  int64_t now = times_waits.load(std::memory_order_relaxed) ? monotonic_ns() : 0;
  int64_t began = std::exchange(thread.details->wait_began_ns, now);
  if (ended && began != 0 && now != 0) tally_of(thread, *ended).ns += now - began;
  if (begun) ++tally_of(thread, *begun).count;
}

WaitTally wait_tally(const Thread& thread, WaitKind kind) {
  WaitTally tally = tally_of(thread, kind);
  int64_t began = thread.details->wait_began_ns;
  if (began != 0 && wait_kind_of(status_of(thread)) == kind) tally.ns += monotonic_ns() - began;
  return tally;
}

void reset_wait_times(Thread& thread) {
  for (WaitTally& tally : thread.details->waits) tally.ns = 0;
  thread.details->wait_began_ns = 0;
}

Deadline deadline_after(int64_t count, int64_t unit_ns) {
  int64_t now = monotonic_ns();
  return now + std::clamp<int64_t>(count, 0, (kNever - 1 - now) / unit_ns) * unit_ns;
}

bool is_interrupted(Thread& thread) { return thread.java_thread != nullptr && interrupt_flag(thread); }
bool take_interrupt(Thread& thread) { return is_interrupted(thread) && interrupt_flag(thread).exchange(false); }

void wait_for_wake(Thread& thread, Deadline deadline, Haste haste) {
  Futex& alarm = thread.details->alarm;
  Blocked blocked(thread);
  // The next wait is likely to be as short as the last.
  static thread_local bool was_brief = true;
  static const bool has_company = available_processors() > 1;
  int64_t brief_end = monotonic_ns() + tunables::wake_spin_nanos;
  if (haste == Haste::kEager && was_brief && has_company) {
    while (alarm != kRung && monotonic_ns() < std::min(brief_end, deadline)) __builtin_ia32_pause();
  }
  if (alarm.exchange(kAsleep) != kRung) futex_wait(alarm, kAsleep, deadline);
  was_brief = alarm.exchange(kQuiet) == kRung && monotonic_ns() < brief_end;
}

void wake(Thread& target) {
  if (target.details->alarm.exchange(kRung) == kAsleep) futex_wake(target.details->alarm);
}

bool sleep_until(Thread& thread, Deadline deadline) {
  set_status(thread, ThreadStatus::kSleeping);
  wait_until(thread, deadline, [] { return false; });
  set_status(thread, ThreadStatus::kRunnable);
  return !take_interrupt(thread);
}

void park(Thread& thread, Deadline deadline, Haste haste) {
  set_status(thread, deadline == kNever ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
  wait_until(
      thread, deadline, [&] { return thread.details->has_permit.exchange(false); }, haste);
  set_status(thread, ThreadStatus::kRunnable);
}

void unpark(Thread& target) {
  if (!target.details->has_permit.exchange(true)) wake(target);
}

}  // namespace demi
