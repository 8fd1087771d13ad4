#include "runtime/base/memory_limits.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>
#include <map>
#include <string_view>
#include <vector>

#include "runtime/base/locks.h"

namespace demi {
namespace {

// Above where the kernel maps upwards in its legacy layout, and beneath executables and all that it maps downwards.
constexpr Region kSpareRegion{uintptr_t{0x40} << 40, uintptr_t{0x50} << 40};
constexpr Region kLowRegion{kCardRegion.begin, kHeapRegion.end};
// What one fault maps in the spare region.
constexpr size_t kSparePart = 64 * kKiB;
// Each of malloc's arenas takes 64 MiB of address space.
constexpr size_t kLimitPerArena = 2048 * kMiB;
constexpr size_t kMostArenas = 64;

size_t address_space = SIZE_MAX;
size_t limit = SIZE_MAX;

Mutex spare_lock{Rank::kSpareAddresses};
std::atomic<uintptr_t> spare_top = kSpareRegion.begin;
// By size.
std::map<size_t, std::vector<void*>> returned;

size_t spare_size(size_t bytes) { return std::bit_ceil(std::max(bytes, kSparePart)); }

// Zero if the address is not mapped in parts.
size_t part_size_at(uintptr_t address) {
  if (Region{kSpareRegion.begin, spare_top}.contains(address)) return kSparePart;
  return maps_on_demand() && kLowRegion.contains(address) ? kLowPart : 0;
}

size_t soft_limit(int resource) {
  rlimit found{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &found);
  return found.rlim_cur;
}

void* map(void* address, size_t bytes, int flags) {
  void* mapped =
      mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return mapped != MAP_FAILED ? mapped : nullptr;
}

}  // namespace

void map_on_demand_if_limited() {
  address_space = soft_limit(RLIMIT_AS);
  limit = std::min(address_space, soft_limit(RLIMIT_DATA));
  if (!maps_on_demand()) return;
  sigset_t fault;
  sigemptyset(&fault);
  sigaddset(&fault, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &fault, nullptr);
  if (address_space / kLimitPerArena < kMostArenas)
    mallopt(M_ARENA_MAX, static_cast<int>(address_space / kLimitPerArena + 1));
}

size_t address_space_limit() { return address_space; }
size_t mapping_limit() { return limit; }

void exit_at_mapping_limit() {
  constexpr std::string_view kMessage =
      "demi: cannot map more memory\nRaise `ulimit -v` and `ulimit -d`, or lower -Xmx.\n";
  [[maybe_unused]] ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(1);
}

bool map_touched_part(uintptr_t address) {
  if (!maps_on_demand() || part_size_at(address) == 0) return false;
  int interrupted_error = errno;
  if (!ensure_mapped({address, address + 1})) exit_at_mapping_limit();
  errno = interrupted_error;
  return true;
}

void* set_aside(size_t bytes) {
  bytes = spare_size(bytes);
  std::lock_guard guard(spare_lock);
  std::vector<void*>& unused = returned[bytes];
  if (unused.empty())
    return spare_top + bytes <= kSpareRegion.end ? at_address<void>(spare_top.fetch_add(bytes)) : nullptr;
  void* memory = unused.back();
  unused.pop_back();
  return memory;
}

bool ensure_mapped(Region part) {
  size_t size = part_size_at(part.begin);
  if (size == 0) return true;
  for (uintptr_t start = part.begin / size * size; start < part.end; start += size) {
    if (map(at_address<void>(start), size, MAP_FIXED_NOREPLACE) == nullptr) {
      if (errno != EEXIST) return false;
    } else if (size == kLowPart && !kCardRegion.contains(start)) {
      madvise(at_address<void>(start), size, MADV_HUGEPAGE);
    }
  }
  return true;
}

bool has_room_to_map(size_t bytes) {
  if (!maps_on_demand()) return true;
  void* probe = map(nullptr, bytes, 0);
  return probe != nullptr && munmap(probe, bytes) == 0;
}

// MAP_STACK keeps huge pages out of what is mostly left untouched.
void* try_reserve_anywhere(size_t bytes) {
  return maps_on_demand() ? set_aside(bytes) : map(nullptr, bytes, MAP_STACK);
}

void unreserve(void* memory, size_t bytes) {
  bool is_set_aside = part_size_at(reinterpret_cast<uintptr_t>(memory)) != 0;
  munmap(memory, is_set_aside ? spare_size(bytes) : bytes);
  if (!is_set_aside) return;
  std::lock_guard guard(spare_lock);
  returned[spare_size(bytes)].push_back(memory);
}

}  // namespace demi
