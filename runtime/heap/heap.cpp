// Handing out memory, and choosing when and what to collect.
//
// The old objects, the survivors and all of eden together never exceed the heap's maximum, and the old space has that
// much address space. So whatever survives can be promoted, and running out of memory is decided between collections.
#include "runtime/heap/heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <mutex>
#include <string>

#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/machine.h"
#include "runtime/base/memory_limits.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/sizing.h"
#include "runtime/records/arena.h"
#include "runtime/threads/details.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/pieces.h"
#include "runtime/threads/safepoint.h"

namespace demi {
namespace {

constexpr size_t kSmallestHeap = 2 * kMiB;
constexpr size_t kHugePageSize = 2 * kMiB;
// A thread's buffers double up to a size that is still in the processor's cache when it has been zeroed.
constexpr size_t kSmallestBuffer = 2 * kKiB;
constexpr size_t kLargestBuffer = 32 * kKiB;
// Under stress, each eden starts where the last one ended, for this long: a stale pointer then finds poison.
constexpr size_t kStressEdenDrift = 8 * kMiB;
// Under stress, each collection pays for checking this much of the heap.
constexpr size_t kStressCheckBytes = 64 * kKiB;
// What a large object must leave of a limit on mappings.
constexpr size_t kRoomAfterAnObject = 8 * kMiB;

// How long System.gc() waits for critical sections to end.
constexpr int64_t kPatienceMillis = 250;

enum class Depth : uint8_t { kYoung, kFull, kFullClearingSoft };

Sizing sizing;
uint32_t stress_interval = 0;
std::atomic<uint64_t> stress_allocations = 0;
size_t stress_credit = 0;

Region eden{};
std::atomic<uintptr_t> eden_top = 0;
Region survivors{kLowSurvivorRegion.begin, kLowSurvivorRegion.begin};
// Guards `old` while the world runs.
std::mutex old_lock;
OldSpace old;
// From here on the old space has no memory behind it, and so is zero.
uintptr_t old_untouched = kOldBegin;
// Giving pages back leaves them mapped, so this never falls.
uintptr_t old_mapped_end = kOldBegin;

// Lets one thread collect while the others that ran out wait, and then find room.
std::mutex collection_lock;
// The figures that only a collection changes.
HeapUsage history{};
int64_t last_collection_end_ns = 0;
bool is_collection_requested = false;

size_t used_bytes() { return old.used() + survivors.size() + (eden_top - eden.begin); }

size_t left_in_buffer(const Thread& thread) { return thread.allocation_end - thread.allocation_top; }

void drop_buffer(Thread& thread) {
  thread.details->taken_bytes -= left_in_buffer(thread);
  thread.allocation_top = thread.allocation_end;
}

// A page fault costs as much as a thousand allocations, but a huge page is too much for a space that stays nearly
// empty.
void use_huge_pages_after_the_first(Region space) {
  if (space.size() > kHugePageSize) {
    madvise(at_address<void>(space.begin + kHugePageSize), space.size() - kHugePageSize, MADV_HUGEPAGE);
  }
}

// Leaves `old_bytes` of the heap for an object that is about to go to the old space.
void open_eden(size_t old_bytes) {
  uintptr_t begin =
      stress_interval != 0 && eden_top - kEdenRegion.begin < kStressEdenDrift ? eden_top.load() : kEdenRegion.begin;
  size_t free_bytes = sizing.max_bytes() - old.used() - survivors.size() - old_bytes;
  free_bytes -= std::min(free_bytes, sizing.reserve_bytes());
  eden = {begin, begin + std::min(sizing.eden_bytes(), free_bytes)};
  eden_top = begin;
}

void note_old_growth() {
  old_untouched = std::max(old_untouched, align_up(old.objects().end + kPageSize, kPageSize));
  old_mapped_end = std::max(old_mapped_end, old_untouched);
}

void release_unneeded_young_pages() {
  auto release_beyond = [](Region space, size_t bytes) {
    release_pages({space.begin + align_up(bytes, kHugePageSize), space.end});
  };
  release_beyond(kEdenRegion, sizing.eden_bytes());
  for (Region space : {kLowSurvivorRegion, kHighSurvivorRegion}) {
    release_beyond(space, std::max(sizing.survivor_bytes(), survivors.size()));
  }
}

void collect_young(size_t survivor_capacity) {
  Region emptied = std::exchange(survivors, scavenge(old, survivors, survivor_capacity));
  note_old_growth();
  if (stress_interval != 0) {
    poison(emptied);
    poison({eden.begin, eden_top});
  }
  eden.begin = eden.end = eden_top;
}

// Returns whether clearing soft references could free more.
bool collect_old(bool clears_soft, size_t wanted_bytes) {
  uintptr_t old_end = old.objects().end;
  bool has_kept_soft = compact(old, clears_soft);
  if (stress_interval != 0) poison({old.objects().end, old_end});
  sizing.resize_old(old.used() + wanted_bytes);
  sizing.resize_records(Arena::usage().collectable_bytes, old.used());
  uintptr_t needed_end = kOldBegin + align_up(std::max(sizing.old_limit(), old.used()), kHugePageSize);
  release_pages({needed_end, old_untouched});
  old_untouched = std::min(old_untouched, needed_end);
  return has_kept_soft;
}

void report_collection(Depth depth, size_t before, int64_t pause_ns) {
  auto kilobytes = [](size_t bytes) { return std::to_string(bytes / kKiB) + " KiB"; };
  emit({.kind = EventKind::kCollected,
        .choice = depth == Depth::kYoung ? "young" : "full",
        .reason = kilobytes(before) + " -> " + kilobytes(used_bytes()) + ", next eden " +
                  kilobytes(sizing.eden_bytes()) +
                  (depth == Depth::kFullClearingSoft ? ", soft references cleared" : ""),
        .duration_ns = pause_ns});
}

// Leaves eden closed. Returns whether clearing soft references could free more.
bool collect(Depth depth, size_t wanted_bytes = 0) {
  int64_t start_ns = monotonic_ns();
  // Unlike the pause, this does not grow when the machine is busy.
  int64_t start_work_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  size_t before = used_bytes();
  size_t collected = depth == Depth::kYoung ? before - old.used() : before;
  bool was_eden_full = eden_top - eden.begin > eden.size() / 2;
  for (Thread* thread : all_threads()) drop_buffer(*thread);
  deflate_monitors();
  collect_young(depth == Depth::kYoung ? sizing.survivor_bytes() : 0);
  bool has_kept_soft = depth != Depth::kYoung && collect_old(depth == Depth::kFullClearingSoft, wanted_bytes);

  int64_t pause_ns = monotonic_ns() - start_ns;
  if (was_eden_full && stress_interval == 0) {
    double dead_share = static_cast<double>(before - used_bytes()) / static_cast<double>(collected);
    size_t eden_bytes = sizing.eden_bytes();
    sizing.resize_eden(read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_work_ns, start_ns - last_collection_end_ns,
                       dead_share);
    if (sizing.eden_bytes() < eden_bytes) release_unneeded_young_pages();
  }
  ++history.collections;
  history.collection_ns += pause_ns;
  history.peak_used = std::max(history.peak_used, before);
  history.allocated += before - std::exchange(history.used_after_collection, used_bytes());
  int64_t end_ns = uptime_ns();
  history.last = {end_ns - pause_ns, end_ns, before, depth != Depth::kYoung, is_collection_requested};
  last_collection_end_ns = start_ns + pause_ns;
  if (is_wanted(EventKind::kCollected)) report_collection(depth, before, pause_ns);
  return has_kept_soft;
}

// Checking and compacting take time in proportion to the heap, so a large heap gets them less often.
void collect_under_stress(Thread& thread) {
  MovableWorld stopped(thread, monotonic_ns());
  if (!stopped) return;
  stress_credit += kStressCheckBytes;
  bool is_thorough = stress_credit >= old.used();
  collect(Depth::kYoung);
  if (is_thorough) {
    stress_credit = 0;
    check_heap(old, survivors);
    collect(Depth::kFull);
    check_heap(old, survivors);
  }
  open_eden(0);
}

// Takes at least `least` bytes of eden, and `most` if it has them. Empty if it cannot.
Region take_from_eden(size_t least, size_t most) {
  uintptr_t top = eden_top.load(std::memory_order_relaxed);
  uintptr_t end = 0;
  do {
    if (top + least > eden.end) return {};
    end = std::min(top + most, eden.end);
  } while (!eden_top.compare_exchange_weak(top, end, std::memory_order_relaxed));
  return {top, end};
}

// The functions that take memory for an object return the part that has yet to be zeroed. It begins where the object
// does, or at zero if there was no room.
Region take_young(Thread& thread, size_t bytes) {
  // A buffer with room left is kept, and the object that does not fit goes beside it.
  bool keeps_buffer = left_in_buffer(thread) > kLargestBuffer / 32;
  if (keeps_buffer || stress_interval != 0) return take_from_eden(bytes, bytes);
  size_t& buffer_bytes = thread.details->buffer_bytes;
  buffer_bytes = std::clamp(2 * buffer_bytes, kSmallestBuffer, kLargestBuffer);
  Region buffer = take_from_eden(bytes, std::max(bytes, buffer_bytes));
  if (buffer.size() == 0) return {};
  drop_buffer(thread);
  thread.allocation_top = buffer.begin + bytes;
  thread.allocation_end = buffer.end;
  thread.details->taken_bytes += left_in_buffer(thread);
  return buffer;
}

bool is_large(size_t bytes) { return bytes > sizing.eden_bytes() / 4; }

// Under a limit on mappings, a large object is mapped whole or refused. Native code may hand it to the kernel
// untouched. The caller holds `old_lock`, or has stopped the world.
bool map_if_large(size_t bytes) {
  uintptr_t end = old.objects().end + bytes;
  if (!maps_on_demand() || !is_large(bytes) || end <= old_mapped_end) return true;
  if (!has_room_to_map(end - old_mapped_end + kRoomAfterAnObject) || !ensure_mapped({old_mapped_end, end}))
    return false;
  old_mapped_end = end;
  return true;
}

Region take_old(size_t bytes, size_t old_limit) {
  std::lock_guard guard(old_lock);
  if (old.used() + bytes > std::min(old_limit, sizing.max_bytes() - survivors.size() - eden.size())) return {};
  if (!map_if_large(bytes)) return {};
  uintptr_t start = old.take(bytes);
  size_t touched = std::min(bytes, old_untouched - start);
  note_old_growth();
  return {start, start + touched};
}

// It fails if a collection must come first.
Region take(Thread& thread, size_t bytes) {
  return is_large(bytes) ? take_old(bytes, sizing.old_limit()) : take_young(thread, bytes);
}

bool has_room_for(size_t bytes) {
  return used_bytes() + bytes + sizing.least_free_bytes() <= sizing.max_bytes() && map_if_large(bytes);
}

// Collects no more than it must. It fails if the heap is full.
Region collect_and_take(Thread& thread, size_t bytes) {
  MovableWorld stopped(thread);
  bool goes_to_old = is_large(bytes);
  size_t old_bytes = goes_to_old ? bytes : 0;
  auto is_full_due = [&] { return old.used() + old_bytes > sizing.old_limit(); };
  bool needs_full = is_full_due();
  if (!needs_full) {
    collect(Depth::kYoung);
    needs_full = !has_room_for(bytes);
  }
  if (needs_full && collect(Depth::kFull, old_bytes) && !has_room_for(bytes))
    collect(Depth::kFullClearingSoft, old_bytes);
  // After a failure the little that is free serves the code that handles the error.
  bool has_room = has_room_for(bytes);
  open_eden(has_room ? old_bytes : 0);
  if (!has_room) return {};
  return goes_to_old ? take_old(bytes, sizing.max_bytes()) : take_young(thread, bytes);
}

Region take_after_collection(Thread& thread, size_t bytes) {
  std::unique_lock guard(collection_lock, std::defer_lock);
  {
    Blocked blocked(thread);
    guard.lock();
  }
  Region stale = take(thread, bytes);
  return stale.begin != 0 ? stale : collect_and_take(thread, bytes);
}

uintptr_t zero(Region stale) {
  if (stale.size() != 0) std::memset(at_address<void>(stale.begin), 0, stale.size());
  return stale.begin;
}

// To the collector, an object of this class is an array of longs: it is moved, and never looked into.
Class& unfinished_class() {
  static Class& klass = []() -> Class& {
    Class& made = *Arena::permanent().make<Class>();
    made.element_type = Type::kLong;
    made.supers[made.super_index] = low_address(&made);
    return made;
  }();
  return klass;
}

Array* zero_piece(Pieces& pieces, Array* array, size_t bytes) {
  std::span<char> piece = pieces.next(std::span(array->data<char>(), bytes));
  std::memset(piece.data(), 0, piece.size());
  return array;
}

// It may collect, and returns where the memory has gone.
uintptr_t zero_in_pieces(Thread& thread, Region stale, size_t bytes) {
  auto* array = at_address<Array>(zero({stale.begin, stale.begin + kArrayDataOffset}));
  array->klass = &unfinished_class();
  array->length = static_cast<int32_t>((bytes - kArrayDataOffset) / sizeof(int64_t));
  array = in_pieces<zero_piece>(thread, array, stale.size() - kArrayDataOffset);
  array->length = 0;
  return low_address(array);
}

Object* make_object(uintptr_t start, Class& klass, size_t bytes, int32_t array_length) {
  if (start == 0) return nullptr;
  auto* object = at_address<Object>(start);
  object->klass = &klass;
  if (klass.is_array()) as_array(object)->length = array_length;
  // The stores that fill a new object may come without a barrier.
  if (start >= kOldBegin && (klass.element_type == Type::kRef || !klass.is_array())) dirty_cards(object, bytes);
  return object;
}

}  // namespace

size_t largest_heap() {
#ifdef __SANITIZE_ADDRESS__
  constexpr uintptr_t kEnd = 2046 * kMiB;
#else
  constexpr uintptr_t kEnd = kHeapRegion.end;
#endif
  // A copy may write a little beyond its object.
  return kEnd - kOldBegin - kHugePageSize;
}

void initialize_heap(const HeapOptions& options) {
  size_t wanted =
      options.max_bytes != 0 ? options.max_bytes : std::max(default_heap_bytes(machine_options), options.initial_bytes);
  size_t max_bytes = align_up(std::clamp(wanted, kSmallestHeap, largest_heap()), kPageSize);
  Region old_region{kOldBegin, kOldBegin + max_bytes + kHugePageSize};
  reserve(kCardRegion, "the card table");
  reserve({kMirrorRegion.begin, old_region.end}, "the heap");
  for (Region space : {kLowSurvivorRegion, kEdenRegion, kHighSurvivorRegion, old_region})
    use_huge_pages_after_the_first(space);
  old.initialize(max_bytes);
  sizing = Sizing(max_bytes,
                  options.initial_bytes != 0 ? options.initial_bytes : default_initial_heap_bytes(machine_options));
  stress_interval = options.stress_interval;
  last_collection_end_ns = monotonic_ns();
  open_eden(0);
}

Object* allocate_slowly(Thread& thread, Class& klass, size_t bytes, int32_t array_length) {
  HandleScope scope(thread);
  if (klass.is_collectable) scope.keep(klass.mirror);
  if (stress_interval != 0 && ++stress_allocations % stress_interval == 0) collect_under_stress(thread);
  Region stale = take(thread, bytes);
  if (stale.begin == 0) stale = take_after_collection(thread, bytes);
  if (stale.begin != 0) thread.details->taken_bytes += bytes;
  uintptr_t start = stale.size() > kPieceBytes ? zero_in_pieces(thread, stale, bytes) : zero(stale);
  return make_object(start, klass, bytes, array_length);
}

Object* allocate_from_reserve(Class& klass, size_t bytes, int32_t array_length) {
  return make_object(zero(take_old(bytes, sizing.max_bytes())), klass, bytes, array_length);
}

void spend_eden(Thread& thread) {
  drop_buffer(thread);
  // Eden holds nothing but objects and zeros: see find_instances().
  zero({eden_top.exchange(eden.end), eden.end});
}

void dirty_cards(const void* first_slot, size_t bytes) {
  if (bytes == 0) return;
  uint8_t* first = card_of(low_address(first_slot));
  std::fill(first, card_of(low_address(first_slot) + bytes - 1) + 1, kDirtyCard);
}

void collect_all(Thread& thread) {
  MovableWorld stopped(thread, deadline_after(kPatienceMillis, kNanosPerMilli));
  if (!stopped) return;
  is_collection_requested = true;
  collect(Depth::kFull);
  is_collection_requested = false;
  if (stress_interval != 0) check_heap(old, survivors);
  open_eden(0);
}

bool collect_for_records(Thread& thread, size_t bytes) {
  auto is_due = [&] { return Arena::usage().collectable_bytes > sizing.record_limit() || !records_have_room(bytes); };
  if (!is_due()) return true;
  MovableWorld stopped(thread, deadline_after(kPatienceMillis, kNanosPerMilli));
  if (!stopped || !is_due()) return records_have_room(bytes);
  if (collect(Depth::kFull) && !records_have_room(bytes)) collect(Depth::kFullClearingSoft);
  open_eden(0);
  return records_have_room(bytes);
}

HeapUsage heap_usage() {
  std::lock_guard guard(old_lock);
  size_t committed = std::max(old.used(), sizing.old_limit()) + survivors.size() + eden.size();
  HeapUsage usage = history;
  usage.used = used_bytes();
  usage.peak_used = std::max(usage.peak_used, usage.used);
  usage.allocated += usage.used - usage.used_after_collection;
  usage.max = sizing.max_bytes();
  usage.committed = std::min(committed, usage.max);
  return usage;
}

void reset_peak_heap_usage() {
  std::lock_guard guard(old_lock);
  history.peak_used = 0;
}

int64_t allocated_bytes(const Thread& thread) {
  return static_cast<int64_t>(thread.details->taken_bytes - left_in_buffer(thread));
}

void reset_allocated_bytes(Thread& thread) {
  drop_buffer(thread);
  thread.details->taken_bytes = 0;
}

std::vector<Object*> find_instances(const Class& klass) {
  std::vector<Object*> found;
  for (Region space : {old.objects(), survivors, Region{eden.begin, eden_top}}) {
    for (uintptr_t address = space.begin; address < space.end;) {
      auto* object = at_address<Object>(address);
      // The unused ends of allocation buffers are zero.
      bool is_gap = object->klass == nullptr;
      if (!is_gap && object->is_instance_of(klass)) found.push_back(object);
      address += is_gap ? kObjectAlignment : size_of(object);
    }
  }
  return found;
}

}  // namespace demi
