// Tells bytes that have changed by accident, as fast as they can be read. It is no defence against a forger.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace demi {

// Each step is one-to-one in both the sum and the word. But a change to a word's top bits moves only a few bits of its
// sum, which a change to the next word can put back, so every sum along the way counts too.
inline uint64_t checksum(std::string_view bytes, uint64_t seed = 0) {
  auto add = [](uint64_t sum, uint64_t word) { return std::rotl((sum ^ word) * 0x9e3779b97f4a7c15, 29); };
  // Independent sums keep the multiplier busy.
  std::array<uint64_t, 8> sums{seed, bytes.size()};
  uint64_t trail = 0;
  auto add_row = [&](const char* row) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < sums.size(); ++lane) {
      uint64_t word = 0;
      std::memcpy(&word, row + lane * sizeof word, sizeof word);
      sums[lane] = add(sums[lane], word);
      trail += sums[lane];
    }
  };
  for (; bytes.size() >= sizeof sums; bytes.remove_prefix(sizeof sums)) add_row(bytes.data());
  std::array<char, sizeof sums> last{};
  bytes.copy(last.data(), last.size());
  add_row(last.data());
  uint64_t total = 0;
  for (uint64_t sum : sums) total = add(add(total, sum), 0);
  return add(add(total, trail), 0);
}

}  // namespace demi
