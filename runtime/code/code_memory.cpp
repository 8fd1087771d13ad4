#include "runtime/code/code_memory.h"

#include <linux/mman.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/base/memory_limits.h"
#include "runtime/base/ranges.h"

namespace demi {
namespace {

// Under `ulimit -v` each view takes at most an eighth of the limit, and each kind of code gets its share of that.
constexpr size_t kUnhinderedLimit = 8 * kCodeRegion.size();
constexpr Region kTrampolineAndBridge{kCodeRegion.begin, kTrampolineCode.end};

uintptr_t usable_end(Region kind) {
  if (address_space_limit() >= kUnhinderedLimit) return kind.end;
  return std::min(kind.end, align_up(kind.begin + kind.size() * address_space_limit() / kUnhinderedLimit, kLowPart));
}

void map_part(Region part, uint8_t* room) {
  void* code = mmap(at_address<void>(part.begin), part.size(), PROT_READ | PROT_EXEC,
                    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  room += part.begin - kCodeRegion.begin;
  // An old size of zero asks for a second mapping of the same pages.
  void* view = code == MAP_FAILED ? code : mremap(code, 0, part.size(), MREMAP_MAYMOVE | MREMAP_FIXED, room);
  if (view == MAP_FAILED || mprotect(view, part.size(), PROT_READ | PROT_WRITE) != 0) {
    if (errno == ENOMEM && maps_on_demand()) exit_at_mapping_limit();
    fatal(std::string("cannot map memory for machine code: ") + std::strerror(errno));
  }
}

uint8_t* map_both_views() {
  // The two views replace ordinary reservations.
  reserve(kCodeRegion, "machine code");
  auto* room = static_cast<uint8_t*>(reserve_anywhere(kCodeRegion.size(), "machine code"));
  if (address_space_limit() >= kUnhinderedLimit) {
    map_part(kCodeRegion, room);
  } else {
    for (Region kind : {kTrampolineAndBridge, kCacheCode, kMethodCode}) {
      map_part({kind.begin, usable_end(kind)}, room);
    }
  }
  return room;
}

Mutex lock{Rank::kCodeMemory};
// The methods below it have filled their huge pages.
uintptr_t small_pages_begin = kMethodCode.begin;
size_t method_bytes = kMethodCode.size();

Ranges usable(Region kind) { return Ranges({kind.begin, usable_end(kind)}); }

struct Spaces {
  Ranges trampolines{{kTrampolineCode.begin, usable_end(kTrampolineAndBridge)}};
  Ranges caches = usable(kCacheCode);
  Ranges methods = usable({kMethodCode.begin, kMethodCode.begin + method_bytes});
};

Spaces& spaces() {
  static Spaces instance;
  return instance;
}

Ranges& space_of(Region kind) {
  if (kind.begin == kTrampolineCode.begin) return spaces().trampolines;
  return kind.begin == kCacheCode.begin ? spaces().caches : spaces().methods;
}

size_t rounded(Region kind, size_t bytes) {
  if (kind.begin == kTrampolineCode.begin) return bytes;
  return align_up(bytes, kind.begin == kCacheCode.begin ? kAtomicPatchBlock : kCodeGranule);
}

}  // namespace

CodeAddress allocate_code(Region kind, size_t bytes) {
  std::unique_lock guard(lock);
  CodeAddress address = space_of(kind).take(rounded(kind, bytes));
  if (address < small_pages_begin + kHugePageSize) return address;
  // A large program's code outgrows the processor's cache of address translations. Where the kernel cannot do this,
  // the pages stay small.
  void* filled = at_address<void>(std::exchange(small_pages_begin, small_pages_begin + kHugePageSize));
  guard.unlock();
  madvise(filled, kHugePageSize, MADV_COLLAPSE);
  return address;
}

void free_code(Region kind, CodeAddress address, size_t bytes) {
  std::lock_guard guard(lock);
  space_of(kind).give_back({address, address + rounded(kind, bytes)});
}

void limit_method_code(size_t bytes) { method_bytes = std::min(bytes, kMethodCode.size()); }

uint8_t* writable_code(CodeAddress address) {
  static uint8_t* const view = map_both_views();
  return view + (address - kCodeRegion.begin);
}

void write_code(CodeAddress address, std::span<const uint8_t> bytes) {
  std::memcpy(writable_code(address), bytes.data(), bytes.size());
}

void patch_displacement(CodeAddress displacement, CodeAddress target) {
  DEMI_ASSERT(displacement % kAtomicPatchBlock <= kAtomicPatchBlock - sizeof(uint32_t));
  uint32_t distance = target - (displacement + sizeof(uint32_t));
  // One store, which C++ cannot promise at an unaligned address.
  asm volatile("movl %1, (%0)" : : "r"(writable_code(displacement)), "r"(distance) : "memory");
}

}  // namespace demi
