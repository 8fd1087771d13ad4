#include "runtime/code/code_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "runtime/base/fatal.h"

namespace demi {
namespace {

uint8_t* map_both_views() {
  // The two views replace ordinary reservations, which say what to do if there is no room.
  reserve(kCodeRegion, "machine code");
  void* room = reserve_anywhere(kCodeRegion.size(), "machine code");
  void* code = mmap(at_address<void>(kCodeRegion.begin), kCodeRegion.size(), PROT_READ | PROT_EXEC,
                    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  // An old size of zero asks for a second mapping of the same pages.
  void* view = code == MAP_FAILED ? code : mremap(code, 0, kCodeRegion.size(), MREMAP_MAYMOVE | MREMAP_FIXED, room);
  if (view == MAP_FAILED || mprotect(view, kCodeRegion.size(), PROT_READ | PROT_WRITE) != 0) {
    fatal(std::string("cannot map memory for machine code: ") + std::strerror(errno));
  }
  return static_cast<uint8_t*>(view);
}

std::mutex lock;
uintptr_t trampoline_top = kTrampolineCode.begin;
uintptr_t cache_top = kCacheCode.begin;
uintptr_t method_top = kMethodCode.begin;
uintptr_t method_limit = kMethodCode.end;

CodeAddress bump(uintptr_t& top, size_t bytes, uintptr_t limit) {
  return top + bytes > limit ? 0 : std::exchange(top, top + bytes);
}

// Address to size, below method_top. No two touch.
std::map<CodeAddress, size_t>& holes() {
  static auto* map = new std::map<CodeAddress, size_t>;
  return *map;
}

}  // namespace

CodeAddress allocate_trampoline(size_t bytes) {
  std::lock_guard guard(lock);
  return bump(trampoline_top, bytes, kTrampolineCode.end);
}

CodeAddress allocate_cache_code(size_t bytes) {
  std::lock_guard guard(lock);
  return bump(cache_top, align_up(bytes, kAtomicPatchBlock), kCacheCode.end);
}

CodeAddress allocate_method_code(size_t bytes) {
  bytes = align_up(bytes, kCodeGranule);
  std::lock_guard guard(lock);
  auto hole = std::find_if(holes().begin(), holes().end(), [&](const auto& each) { return each.second >= bytes; });
  if (hole != holes().end()) {
    hole->second -= bytes;
    CodeAddress address = hole->first + hole->second;
    if (hole->second == 0) holes().erase(hole);
    return address;
  }
  return bump(method_top, bytes, method_limit);
}

void free_method_code(CodeAddress address, size_t bytes) {
  std::lock_guard guard(lock);
  auto hole = holes().emplace(address, align_up(bytes, kCodeGranule)).first;
  if (hole != holes().begin()) --hole;
  while (hole->first <= address) {
    auto next = std::next(hole);
    if (next == holes().end()) break;
    if (hole->first + hole->second == next->first) {
      hole->second += next->second;
      holes().erase(next);
    } else {
      hole = next;
    }
  }
}

void limit_method_code(size_t bytes) { method_limit = kMethodCode.begin + std::min(bytes, kMethodCode.size()); }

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
