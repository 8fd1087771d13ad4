// memmove, for callers whose runs are mostly too short to be worth a call.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace demi {

// The first and the last T of the bytes, which must cover them all.
template <typename T>
[[gnu::always_inline]] inline void move_ends(char* target, const char* source, size_t bytes) {
  T first;
  T last;
  std::memcpy(&first, source, sizeof(T));
  std::memcpy(&last, source + bytes - sizeof(T), sizeof(T));
  std::memcpy(target, &first, sizeof(T));
  std::memcpy(target + bytes - sizeof(T), &last, sizeof(T));
}

[[gnu::always_inline]] inline void move_short(char* target, const char* source, size_t bytes) {
  if (bytes >= 8) {
    if (bytes <= 16) return move_ends<uint64_t>(target, source, bytes);
    if (bytes <= 32) return move_ends<std::array<uint64_t, 2>>(target, source, bytes);
    if (bytes <= 64) return move_ends<std::array<uint64_t, 4>>(target, source, bytes);
    std::memmove(target, source, bytes);
  } else if (bytes >= 4) {
    move_ends<uint32_t>(target, source, bytes);
  } else if (bytes >= 2) {
    move_ends<uint16_t>(target, source, bytes);
  } else if (bytes == 1) {
    *target = *source;
  }
}

}  // namespace demi
