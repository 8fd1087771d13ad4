// Whether the keys of a switch change in a pattern, as an interpreter's opcodes do. Quick code records it.
#pragma once

#include <array>
#include <cstdint>

namespace demi {

// A switch has one if it has enough cases for a jump table.
struct KeyPattern {
  uint32_t runs;
  // The keys that differed from the one before, and were what followed the same few keys last time.
  uint32_t foreseen;
  uint8_t last;
  uint8_t history;
  std::array<uint8_t, UINT8_MAX + 1> next;

  // It follows the counts of the cases and of the default.
  static KeyPattern& after(uint32_t* counts, int cases) { return *reinterpret_cast<KeyPattern*>(counts + cases + 1); }

  static void record(KeyPattern& pattern, int32_t whole_key) {
    auto key = static_cast<uint8_t>(whole_key);
    ++pattern.runs;
    pattern.foreseen += key != pattern.last && key == pattern.next[pattern.history] ? 1 : 0;
    pattern.last = pattern.next[pattern.history] = key;
    pattern.history = (pattern.history << 3) ^ key;
  }
};

}  // namespace demi
