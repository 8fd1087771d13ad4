// Memory for machine code: kCodeRegion, which is executable, and a second view of it, which is writable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/records/member.h"

namespace demi {

// Pieces start at multiples of this, so that an address finds its piece in a table.
inline constexpr uint32_t kCodeGranule = 64;

// The region starts with the way from compiled code into the interpreter, which the compiler writes. It takes the
// method in r11. Then come the three kinds: trampolines, inline caches and compiled methods.
inline constexpr CodeAddress kInterpreterBridge = kCodeRegion.begin;
inline constexpr Region kTrampolineCode{kInterpreterBridge + kPageSize, kCodeRegion.begin + 48 * kMiB};
inline constexpr Region kCacheCode{kTrampolineCode.end, kTrampolineCode.end + 16 * kMiB};
inline constexpr Region kMethodCode{kCacheCode.end, kCodeRegion.end};

// `kind` is one of those three. Zero if there is no room.
CodeAddress allocate_code(Region kind, size_t bytes);
void free_code(Region kind, CodeAddress address, size_t bytes);
// Before any is allocated.
void limit_method_code(size_t bytes);

uint8_t* writable_code(CodeAddress address);
void write_code(CodeAddress address, std::span<const uint8_t> bytes);

// A call's or a jump's 32-bit displacement may change while other threads run it, if it lies within one such block.
inline constexpr uint32_t kAtomicPatchBlock = 32;
void patch_displacement(CodeAddress displacement, CodeAddress target);

}  // namespace demi
