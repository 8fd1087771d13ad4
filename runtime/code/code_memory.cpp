#include "runtime/code/code_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/base/memory_limits.h"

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
  return bump(trampoline_top, bytes, usable_end(kTrampolineAndBridge));
}

CodeAddress allocate_cache_code(size_t bytes) {
  std::lock_guard guard(lock);
  return bump(cache_top, align_up(bytes, kAtomicPatchBlock), usable_end(kCacheCode));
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
  return bump(method_top, bytes, std::min(method_limit, usable_end(kMethodCode)));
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
