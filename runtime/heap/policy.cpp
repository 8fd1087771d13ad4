#include "runtime/heap/policy.h"

#include <ctime>
#include <string>

#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/width.h"
#include "runtime/records/arena.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/safepoint.h"

namespace demi {

CollectionPolicy::CollectionPolicy(Generations& generations, Sizing& sizing, Statistics& statistics,
                                   uint32_t stress_interval)
    : generations_(generations),
      sizing_(sizing),
      statistics_(statistics),
      last_end_ns_(uptime_ns()),
      stress_interval_(stress_interval) {}

Region CollectionPolicy::take(Thread& thread, size_t bytes) {
  if (stress_interval_ != 0 && ++stress_allocations_ % stress_interval_ == 0) collect_under_stress(thread);
  Region stale = generations_.take(thread, bytes);
  return stale.begin != 0 ? stale : take_after_collection(thread, bytes);
}

Region CollectionPolicy::take_after_collection(Thread& thread, size_t bytes) {
  std::unique_lock guard(collection_lock_, std::defer_lock);
  {
    Blocked blocked(thread);
    guard.lock();
  }
  Region stale = generations_.take(thread, bytes);
  return stale.begin != 0 ? stale : collect_and_take(thread, bytes);
}

Region CollectionPolicy::collect_and_take(Thread& thread, size_t bytes) {
  MovableWorld stopped(thread);
  bool goes_to_old = generations_.is_large(bytes);
  size_t old_bytes = goes_to_old ? bytes : 0;
  bool needs_full = generations_.old_used() + old_bytes > sizing_.old_limit();
  Cause cause = goes_to_old ? Cause::kLargeAllocation : Cause::kAllocation;
  if (!needs_full) {
    collect(Depth::kYoung, cause);
    needs_full = !generations_.has_room_for(bytes);
  }
  if (needs_full && collect(Depth::kFull, cause, old_bytes) && !generations_.has_room_for(bytes))
    collect(Depth::kFullClearingSoft, cause, old_bytes);
  // After a failure the little that is free serves the code that handles the error.
  bool has_room = generations_.has_room_for(bytes);
  generations_.open_eden(has_room ? old_bytes : 0);
  if (!has_room) return {};
  if (old_begin + generations_.old_used() + old_bytes > kNarrowEnd) widen_references();
  return goes_to_old ? generations_.take_old(bytes, sizing_.max_bytes()) : generations_.take_young(thread, bytes);
}

void CollectionPolicy::collect_all(Thread& thread) {
  MovableWorld stopped(thread, deadline_after(tunables::gc_patience_millis, kNanosPerMilli));
  if (!stopped) return;
  collect(Depth::kFull, Cause::kRequest);
  if (stress_interval_ != 0) generations_.check();
  generations_.open_eden(0);
}

bool CollectionPolicy::collect_for_records(Thread& thread, size_t bytes) {
  auto is_due = [&] { return Arena::usage().collectable_bytes > sizing_.record_limit() || !records_have_room(bytes); };
  if (!is_due()) return true;
  MovableWorld stopped(thread, deadline_after(tunables::gc_patience_millis, kNanosPerMilli));
  if (!stopped || !is_due()) return records_have_room(bytes);
  if (collect(Depth::kFull, Cause::kRecords) && !records_have_room(bytes))
    collect(Depth::kFullClearingSoft, Cause::kRecords);
  generations_.open_eden(0);
  return records_have_room(bytes);
}

// Checking and compacting take time in proportion to the heap, so a large heap gets them less often.
void CollectionPolicy::collect_under_stress(Thread& thread) {
  MovableWorld stopped(thread, monotonic_ns());
  if (!stopped) return;
  stress_credit_ += tunables::gc_stress_check_bytes;
  bool is_thorough = stress_credit_ >= generations_.old_used();
  collect(Depth::kYoung, Cause::kStress);
  if (is_thorough) {
    stress_credit_ = 0;
    generations_.check();
    collect(Depth::kFull, Cause::kStress);
    generations_.check();
  }
  generations_.open_eden(0);
}

// Leaves eden closed. Returns whether clearing soft references could free more.
bool CollectionPolicy::collect(Depth depth, Cause cause, size_t wanted_bytes) {
  DoingChore collecting(Chore::kCollecting);
  Collection collection{};
  collection.start_ns = uptime_ns();
  // Unlike the pause, this does not grow when the machine is busy.
  int64_t start_work_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  collection.used_before = generations_.used();
  collection.record_bytes_before = Arena::usage().bytes;
  collection.committed_before = generations_.occupancy().committed;
  collection.kind = depth;
  collection.cause = cause;
  size_t collected = collection.used_before - (collection.is_full() ? 0 : generations_.old_used());
  bool was_eden_full = generations_.is_eden_mostly_used();

  for (Thread* thread : all_threads()) drop_buffer(*thread);
  deflate_monitors();
  generations_.collect_young(collection.is_full() ? 0 : sizing_.survivor_bytes());
  bool has_kept_soft = collection.is_full() && collect_old(depth == Depth::kFullClearingSoft, wanted_bytes);

  if (old_begin + generations_.old_used() > kNarrowEnd) widen_references();
  collection.end_ns = uptime_ns();
  collection.used_after = generations_.used();
  collection.record_bytes_after = Arena::usage().bytes;
  if (was_eden_full && stress_interval_ == 0) {
    auto dead = static_cast<double>(collection.used_before - collection.used_after);
    size_t eden_bytes = sizing_.eden_bytes();
    sizing_.resize_eden(read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_work_ns, collection.start_ns - last_end_ns_,
                        dead / static_cast<double>(collected));
    if (sizing_.eden_bytes() < eden_bytes) generations_.release_unneeded_young_pages();
  }
  last_end_ns_ = collection.end_ns;
  collection.committed_after = generations_.occupancy().committed;
  collection.next_eden_bytes = sizing_.eden_bytes();
  statistics_.add(collection);
  return has_kept_soft;
}

bool CollectionPolicy::collect_old(bool clears_soft, size_t wanted_bytes) {
  int64_t start_work_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  bool has_kept_soft = generations_.collect_old(clears_soft);
  int64_t work_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_work_ns;
  int64_t now_ns = uptime_ns();
  sizing_.stretch_old(wanted_bytes != 0 ? work_ns : 0, now_ns - std::exchange(last_full_ns_, now_ns));
  sizing_.resize_old(generations_.old_used() + wanted_bytes);
  sizing_.resize_records(Arena::usage().collectable_bytes, generations_.old_used());
  generations_.release_unneeded_old_pages();
  return has_kept_soft;
}

}  // namespace demi
