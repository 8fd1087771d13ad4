#include "runtime/heap/policy.h"

#include <ctime>

#include "runtime/base/clock.h"
#include "runtime/base/machine.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/safepoint.h"

namespace demi {
namespace {

int64_t marking_pause_ns() { return tunables::marking_pause_micros * kNanosPerMicro; }
Deadline patience() { return deadline_after(tunables::gc_patience_millis, kNanosPerMilli); }

}  // namespace

CollectionPolicy::CollectionPolicy(Generations& generations, Sizing& sizing, Statistics& statistics,
                                   uint32_t stress_interval)
    : generations_(generations),
      sizing_(sizing),
      statistics_(statistics),
      last_end_ns_(uptime_ns()),
      stress_interval_(stress_interval) {}

Region CollectionPolicy::take(Thread& thread, size_t bytes) {
  if (stress_interval_ != 0 && ++stress_allocations_ % stress_interval_ == 0) collect_under_stress(thread);
  Region stale = try_to_take(thread, bytes);
  return stale.begin != 0 ? stale : take_after_collection(thread, bytes);
}

Region CollectionPolicy::try_to_take(Thread& thread, size_t bytes) {
  return can_end_marking_ ? Region{} : generations_.take(thread, bytes);
}

Region CollectionPolicy::take_after_collection(Thread& thread, size_t bytes) {
  std::unique_lock guard(collection_lock_, std::defer_lock);
  {
    Blocked blocked(thread);
    guard.lock();
  }
  Region stale = try_to_take(thread, bytes);
  return stale.begin != 0 ? stale : collect_and_take(thread, bytes);
}

Region CollectionPolicy::collect_and_take(Thread& thread, size_t bytes) {
  int64_t start_ns = uptime_ns();
  MovableWorld stopped(thread);
  Cause cause = generations_.is_large(bytes) ? Cause::kLargeAllocation : Cause::kAllocation;
  Depth depth = due_depth();
  bool has_kept_soft = collect(depth, cause, uptime_ns() - start_ns);
  for (;;) {
    Region stale = generations_.take_after_collection(thread, bytes);
    if (stale.begin != 0 || (depth >= Depth::kFull && !has_kept_soft)) return stale;
    depth = depth < Depth::kFull ? Depth::kFull : Depth::kFullClearingSoft;
    has_kept_soft = collect(depth, cause);
  }
}

void CollectionPolicy::collect_all(Thread& thread) {
  MovableWorld stopped(thread, patience());
  if (!stopped) return;
  collect(Depth::kFull, Cause::kRequest);
  if (stress_interval_ != 0) generations_.check();
  generations_.open_eden();
}

bool CollectionPolicy::collect_for_records(Thread& thread, size_t bytes) {
  auto is_due = [&] {
    return !records_have_room(bytes) || (!is_marking_ && Arena::usage().collectable_bytes > sizing_.record_limit());
  };
  if (!is_due()) return true;
  MovableWorld stopped(thread, patience());
  if (!stopped || !is_due()) return records_have_room(bytes);
  Depth depth = is_small() || !records_have_room(bytes) ? Depth::kFull : Depth::kMarking;
  if (collect(depth, Cause::kRecords) && !records_have_room(bytes)) collect(Depth::kFullClearingSoft, Cause::kRecords);
  generations_.open_eden();
  return records_have_room(bytes);
}

// Checking, marking and compacting take time in proportion to the heap, so a large heap gets them less often.
void CollectionPolicy::collect_under_stress(Thread& thread) {
  // A compaction ends whatever marking has not ended by then.
  constexpr uint32_t kTurnsPerCompaction = 4;
  MovableWorld stopped(thread, monotonic_ns());
  if (!stopped) return;
  stress_credit_ += tunables::gc_stress_check_bytes;
  bool is_thorough = stress_credit_ >= generations_.old_used();
  collect(Depth::kYoung, Cause::kStress);
  if (is_thorough) {
    stress_credit_ = 0;
    generations_.check();
    collect(thorough_collections_++ % kTurnsPerCompaction == 0 ? Depth::kFull : Depth::kMarking, Cause::kStress);
    generations_.check();
  }
  generations_.open_eden();
}

// Compacting it then takes no longer than a young collection may.
bool CollectionPolicy::is_small() const {
  return generations_.old_used() + generations_.young_work_bytes() <= tunables::compacted_old_bytes;
}

// Data may die while nothing is promoted, so a marking is also due when it has become cheap for its rarity.
bool CollectionPolicy::is_marking_due() const {
  if (generations_.old_used() > sizing_.marking_limit()) return true;
  int64_t since_ns = uptime_ns() - cycle_.end_ns;
  int64_t took_ns = cycle_.end_ns - cycle_.start_ns;
  if (since_ns > took_ns * tunables::gc_fair_divisor) return generations_.old_used() > sizing_.least_old_limit();
  return since_ns > took_ns && generations_.has_sparse_blocks_to_spare();
}

CollectionPolicy::Depth CollectionPolicy::due_depth() {
  if (is_marking_) return can_end_marking_ ? Depth::kMarking : Depth::kYoung;
  if (is_small()) return generations_.old_footprint() > sizing_.old_limit() ? Depth::kFull : Depth::kYoung;
  return is_marking_due() ? Depth::kMarking : Depth::kYoung;
}

// Leaves eden closed. Returns whether clearing soft references could free more. `stopping_ns` is how long it took to
// stop the world.
bool CollectionPolicy::collect(Depth depth, Cause cause, int64_t stopping_ns) {
  DoingChore collecting(Chore::kCollecting);
  Collection collection{};
  collection.cause = cause;
  collection.start_ns = uptime_ns();
  collection.used_before = generations_.used();
  collection.committed_before = generations_.occupancy().committed;
  collection.record_bytes_before = Arena::usage().bytes;
  if (is_marking_) generations_.marking()->halt();

  collect_young(depth != Depth::kYoung, stopping_ns);
  collection.kind = depth == Depth::kMarking ? mark_old() : Collection::Kind::kYoung;
  bool has_kept_soft = false;
  if (depth < Depth::kFull && generations_.is_overgrown()) {
    collect_young(/*promotes_all=*/true, 0);
    depth = Depth::kFull;
  }
  if (depth >= Depth::kFull) {
    collection.kind = depth == Depth::kFull ? Collection::Kind::kFull : Collection::Kind::kFullClearingSoft;
    cycle_.start_ns = uptime_ns();
    has_kept_soft = generations_.compact_old(depth == Depth::kFullClearingSoft);
    resize_old(0);
  }
  generations_.release_unneeded_old_pages(depth >= Depth::kFull ? SIZE_MAX : tunables::released_bytes);
  if (tunables::check_heap != 0) generations_.check();
  mark_meanwhile();

  collection.end_ns = last_end_ns_ = uptime_ns();
  collection.used_after = generations_.used();
  collection.committed_after = generations_.occupancy().committed;
  collection.record_bytes_after = Arena::usage().bytes;
  collection.next_eden_bytes = sizing_.eden_bytes();
  statistics_.add(collection);
  return has_kept_soft;
}

void CollectionPolicy::collect_young(bool promotes_all, int64_t stopping_ns) {
  int64_t running_ns = uptime_ns() - stopping_ns - last_end_ns_;
  // Unlike the pause, this does not grow when the machine is busy.
  int64_t start_work_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  size_t used = generations_.used();
  size_t young_bytes = used - generations_.old_used();
  bool was_eden_full = generations_.is_eden_mostly_used();

  for (Thread* thread : all_threads()) drop_buffer(*thread);
  deflate_monitors();
  double lasting_share = generations_.collect_young(promotes_all ? 0 : sizing_.survivor_bytes());

  if (!was_eden_full || stress_interval_ != 0) return;
  auto dead_bytes = static_cast<double>(used - std::min(used, generations_.used()));
  size_t eden_bytes = sizing_.eden_bytes();
  sizing_.resize_eden({.stopping_ns = stopping_ns,
                       .work_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_work_ns,
                       .running_ns = running_ns,
                       .dead_share = dead_bytes / static_cast<double>(young_bytes),
                       .lasting_share = lasting_share});
  if (sizing_.eden_bytes() < eden_bytes) generations_.release_unneeded_young_pages();
}

// Each pause that fails to end the marking allows the next more time, so that one does.
Collection::Kind CollectionPolicy::mark_old() {
  if (!is_marking_) {
    cycle_ = {uptime_ns(), 0, generations_.old_used(), 0};
    generations_.begin_marking();
    return Collection::Kind::kYoungStartingMarking;
  }
  size_t grown_bytes = generations_.old_used() - std::min(cycle_.old_bytes_at_start, generations_.old_used());
  cycle_.allowed_ns += marking_pause_ns();
  if (!generations_.try_to_end_marking(monotonic_ns() + cycle_.allowed_ns)) return Collection::Kind::kYoung;
  resize_old(grown_bytes);
  return Collection::Kind::kYoungEndingMarking;
}

void CollectionPolicy::resize_old(size_t grown_bytes) {
  cycle_.end_ns = uptime_ns();
  sizing_.resize_old(generations_.old_used(), grown_bytes);
  sizing_.resize_records(Arena::usage().collectable_bytes, generations_.old_used());
}

// A marking that the program outruns takes every processor.
void CollectionPolicy::mark_meanwhile() {
  can_end_marking_ = false;
  is_marking_ = generations_.marking() != nullptr;
  if (!is_marking_) return;
  generations_.marking()->visit_more_threads(monotonic_ns() + marking_pause_ns());
  int helpers = workers_for(generations_.old_used());
  if (generations_.old_used() <= sizing_.urgent_limit())
    helpers = std::clamp(available_processors() / tunables::processors_per_marker, 1, helpers);
  generations_.marking()->go_on(helpers, [this] { can_end_marking_ = true; });
}

}  // namespace demi
