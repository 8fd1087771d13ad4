// How far the stack pointer is from the return address, at each instruction of a piece of code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace demi::jit {

// It holds from its offset until that of the next.
struct StackDepth {
  uint32_t offset = 0;
  int32_t words = 0;
  // The stack has been aligned for C, and rbx has what the stack pointer was.
  bool is_from_rbx = false;
};

// The last entry at or before an offset, in an ascending table that starts at zero.
template <typename Entry>
const Entry& entry_at(std::span<const Entry> table, uint32_t offset) {
  return *(std::ranges::upper_bound(table, offset, {}, &Entry::offset) - 1);
}

}  // namespace demi::jit
