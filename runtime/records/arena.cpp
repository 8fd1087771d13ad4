// Arenas take the record region in chunks, which grow with the arena, so that a small one wastes little.
#include "runtime/records/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/base/clock.h"
#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/base/ranges.h"
#include "runtime/base/tunables.h"

namespace demi {

struct Arena::Cleanup {
  void (*release)(void*);
  void* what;
  Cleanup* next;
};

namespace {

// Chunks are whole granules.
constexpr size_t kGranule = kKiB;
// What is kept from new classes, for the profiles, tables and globals of those that exist.
constexpr size_t kReserve = 64 * kMiB;

// Null for the permanent arena's. It takes memory only where it is touched.
std::array<Low<Arena>, kRecordRegion.size() / kGranule> arena_by_granule;

// Taken by the collector too, since a thread that is not running may allocate.
Mutex chunks_lock{Rank::kRecordMemory};

// A virtual machine may have given its free huge pages back to its host. Getting one then takes longer than this, which
// is about what the faults of its small pages would take, and the next few are likely to be as dear.
constexpr int64_t kDearHugePageNanos = 2 * kNanosPerMilli;
// What a short run fills.
constexpr Region kEarlyRecords{kRecordRegion.begin, kRecordRegion.begin + 8 * kHugePageSize};

void advise(Region region, int advice) { madvise(at_address<void>(region.begin), region.size(), advice); }

bool is_dear_to_touch(uintptr_t address) {
  int64_t before = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  *at_address<volatile char>(address) = 0;
  return read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before > kDearHugePageNanos;
}

struct Chunks {
  // Even the shortest run fills a few MiB, and a huge page usually costs far less than the faults of its small ones.
  Chunks() {
    reserve(kRecordRegion, "class records");
    advise(kRecordRegion, MADV_HUGEPAGE);
  }

  // The thread that takes a page gets it from its own processor, whoever goes on to fill it. The exit gives it back
  // there.
  void touch_up_to(uintptr_t end) {
    for (; untouched < std::min(end, kEarlyRecords.end); untouched += kHugePageSize) {
      if (!is_dear_to_touch(untouched)) continue;
      advise(kEarlyRecords, MADV_NOHUGEPAGE);
      avoids_huge_pages = true;
      untouched = kEarlyRecords.end;
    }
  }

  Region take(size_t bytes) {
    bytes = align_up(bytes, kGranule);
    uintptr_t begin = ranges.take(bytes);
    if (begin == 0) fatal("out of memory for class records");
    peak = std::max(peak, ranges.used());
    touch_up_to(begin + bytes);
    // The kernel may join the small pages of a program that turns out large.
    if (begin >= kEarlyRecords.end && std::exchange(avoids_huge_pages, false)) advise(kEarlyRecords, MADV_HUGEPAGE);
    return {begin, begin + bytes};
  }

  Ranges ranges{kRecordRegion};
  std::vector<Arena*> collectable;
  uint64_t last_serial = 0;
  size_t limit = SIZE_MAX;
  size_t peak = 0;
  uintptr_t untouched = kEarlyRecords.begin;
  bool avoids_huge_pages = false;
};

Chunks& chunks() {
  static Chunks instance;
  return instance;
}

void assign(Region chunk, Arena* arena) {
  std::fill_n(&arena_by_granule[(chunk.begin - kRecordRegion.begin) / kGranule], chunk.size() / kGranule, arena);
}

uint64_t as_room(Region rest) { return rest.end << 32 | rest.begin; }

}  // namespace

constinit Arena Arena::permanent_{0};

Arena& Arena::permanent() { return permanent_; }

Arena& Arena::create() {
  std::lock_guard guard(chunks_lock);
  Region chunk = chunks().take(tunables::first_arena_chunk);
  auto* arena = new (at_address<void>(chunk.begin)) Arena(++chunks().last_serial);
  arena->adopt(chunk);
  arena->room_ = as_room({chunk.begin + sizeof(Arena), chunk.end});
  return *chunks().collectable.emplace_back(arena);
}

Arena& Arena::of(const void* record) {
  auto address = reinterpret_cast<uintptr_t>(record);
  if (!kRecordRegion.contains(address)) return permanent();
  Arena* arena = arena_by_granule[(address - kRecordRegion.begin) / kGranule];
  return arena != nullptr ? *arena : permanent();
}

void Arena::adopt(Region chunk) {
  bytes_ += chunk.size();
  if (!is_collectable()) return;
  chunks_.push_back(chunk);
  assign(chunk, this);
}

void* Arena::allocate(size_t bytes) {
  // Even an empty record has an address that names its arena.
  bytes = align_up(std::max<size_t>(bytes, 1), sizeof(uint64_t));
  for (uint64_t room = room_; static_cast<uint32_t>(room) + bytes <= room >> 32;) {
    if (room_.compare_exchange_weak(room, room + bytes)) return at_address<void>(static_cast<uint32_t>(room));
  }
  return allocate_in_new_chunk(bytes);
}

void* Arena::allocate_in_new_chunk(size_t bytes) {
  std::lock_guard guard(chunks_lock);
  size_t usual = is_collectable() ? std::min(bytes_ / tunables::arena_growth_divisor, tunables::largest_arena_chunk)
                                  : tunables::largest_arena_chunk;
  Region chunk =
      chunks().take(bytes > usual / tunables::own_chunk_divisor && bytes > kGranule ? bytes : std::max(bytes, usual));
  adopt(chunk);
  Region rest{chunk.begin + bytes, chunk.end};
  uint64_t room = room_;
  if (rest.size() > (room >> 32) - static_cast<uint32_t>(room)) room_ = as_room(rest);
  return at_address<void>(chunk.begin);
}

uintptr_t Arena::close_chunk() {
  std::lock_guard guard(chunks_lock);
  room_ = 0;
  return chunks().ranges.touched().end;
}

void Arena::at_free(void (*release)(void*), void* what) {
  if (!is_collectable()) return;
  auto* cleanup = make<Cleanup>(Cleanup{release, what, cleanups_});
  while (!cleanups_.compare_exchange_weak(cleanup->next, cleanup)) {
  }
}

void Arena::unmark_all() {
  std::lock_guard guard(chunks_lock);
  for (Arena* arena : chunks().collectable) arena->is_marked = false;
}

std::vector<Arena*> Arena::marked_and_changed() {
  std::vector<Arena*> found{&permanent()};
  std::lock_guard guard(chunks_lock);
  std::ranges::copy_if(chunks().collectable, std::back_inserter(found),
                       [](const Arena* arena) { return arena->is_marked && arena->has_changed; });
  return found;
}

void Arena::free_unmarked() {
  std::vector<Arena*> dying;
  {
    std::lock_guard guard(chunks_lock);
    std::erase_if(chunks().collectable, [&](Arena* arena) { return !arena->is_marked && dying.emplace_back(arena); });
  }
  if (dying.empty()) return;
  for (const UnloadHook* hook = UnloadHook::first; hook != nullptr; hook = hook->next_) hook->forget_();
  for (Arena* arena : dying) arena->free();
}

void Arena::free() {
  for (const Cleanup* cleanup = cleanups_; cleanup != nullptr; cleanup = cleanup->next) cleanup->release(cleanup->what);
  std::vector<Region> own = std::move(chunks_);
  this->~Arena();
  std::lock_guard guard(chunks_lock);
  for (Region chunk : own) {
    std::memset(at_address<void>(chunk.begin), 0, chunk.size());
    assign(chunk, nullptr);
    chunks().ranges.give_back(chunk);
  }
}

RecordUsage Arena::usage() {
  std::lock_guard guard(chunks_lock);
  return {chunks().ranges.used(), chunks().ranges.used() - permanent().bytes_, chunks().peak};
}

void Arena::reset_peak() {
  std::lock_guard guard(chunks_lock);
  chunks().peak = chunks().ranges.used();
}

bool records_have_room(size_t bytes) {
  std::lock_guard guard(chunks_lock);
  size_t used = chunks().ranges.used();
  return used < chunks().limit && used + bytes + kReserve <= kRecordRegion.size();
}

void limit_further_records(size_t bytes) {
  std::lock_guard guard(chunks_lock);
  chunks().limit = chunks().ranges.used() + std::min(bytes, kRecordRegion.size());
}

}  // namespace demi
