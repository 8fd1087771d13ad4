#include "runtime/base/address_space.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/base/fatal.h"
#include "runtime/base/memory_limits.h"

namespace demi {
namespace {

// What is kept from new classes, for the profiles, tables and globals of those that exist.
constexpr size_t kRecordReserve = 64 * kMiB;

std::atomic<uintptr_t> records_top = kRecordRegion.begin;
std::atomic<uintptr_t> records_limit = kRecordRegion.end;

void* map_or_exit(void* address, size_t bytes, int placement, const char* purpose) {
  void* mapped =
      mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
  if (mapped != MAP_FAILED) return mapped;
  std::fprintf(stderr, "demi: cannot reserve %zu MiB of address space for %s: %s\nLower -Xmx.\n",
               align_up(bytes, kMiB) / kMiB, purpose, std::strerror(errno));
  std::_Exit(1);
}

// Even the shortest run fills a few MiB, and a huge page costs far less than the faults of its small ones.
bool reserve_records() {
  reserve(kRecordRegion, "class records");
  madvise(at_address<void>(kRecordRegion.begin), kRecordRegion.size(), MADV_HUGEPAGE);
  return true;
}

}  // namespace

void reserve(Region region, const char* purpose) {
  if (!maps_on_demand()) map_or_exit(at_address<void>(region.begin), region.size(), MAP_FIXED_NOREPLACE, purpose);
}

void* reserve_anywhere(size_t bytes, const char* purpose) {
  void* memory = maps_on_demand() ? set_aside(bytes) : nullptr;
  return memory != nullptr ? memory : map_or_exit(nullptr, bytes, 0, purpose);
}

void release_pages(Region region) {
  uintptr_t begin = align_up(region.begin, kPageSize);
  uintptr_t end = region.end & ~(kPageSize - 1);
  if (begin < end) madvise(at_address<void>(begin), end - begin, MADV_DONTNEED);
}

void* allocate_record(size_t bytes) {
  [[maybe_unused]] static const bool is_reserved = reserve_records();
  bytes = align_up(bytes, sizeof(uint64_t));
  uintptr_t start = records_top.fetch_add(bytes, std::memory_order_relaxed);
  if (start + bytes > kRecordRegion.end) fatal("out of memory for class records");
  return at_address<void>(start);
}

bool records_have_room(size_t bytes) {
  uintptr_t top = records_top.load(std::memory_order_relaxed);
  return top < records_limit && top + bytes + kRecordReserve <= kRecordRegion.end;
}

void limit_further_records(size_t bytes) { records_limit = records_top + std::min(bytes, kRecordRegion.size()); }

}  // namespace demi
