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

void* map_or_exit(void* address, size_t bytes, int placement, const char* purpose) {
  void* mapped =
      mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
  if (mapped != MAP_FAILED) return mapped;
  std::fprintf(stderr, "demi: cannot reserve %zu MiB of address space for %s: %s\nLower -Xmx.\n",
               align_up(bytes, kMiB) / kMiB, purpose, std::strerror(errno));
  std::_Exit(1);
}

}  // namespace

void reserve(Region region, const char* purpose) {
  if (!maps_on_demand()) map_or_exit(at_address<void>(region.begin), region.size(), MAP_FIXED_NOREPLACE, purpose);
}

void* reserve_anywhere(size_t bytes, const char* purpose) {
  void* memory = maps_on_demand() ? set_aside(bytes) : nullptr;
  return memory != nullptr ? memory : map_or_exit(nullptr, bytes, 0, purpose);
}

void use_huge_pages_after_the_first(Region space) {
  uintptr_t begin = align_up(space.begin + kHugePageSize, kPageSize);
  if (begin < space.end) madvise(at_address<void>(begin), space.end - begin, MADV_HUGEPAGE);
}

void release_pages(Region region) {
  uintptr_t begin = align_up(region.begin, kPageSize);
  uintptr_t end = region.end & ~(kPageSize - 1);
  if (begin < end) madvise(at_address<void>(begin), end - begin, MADV_DONTNEED);
}

}  // namespace demi
