// Counts stacks in bounded memory.
//
// When there are too many, rare stacks that end in the same frame are paired off. One of each pair is drawn by its
// weight, and gets both counts. So the count of each innermost frame stays exact, and that of any caller unbiased.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <utility>

namespace demi::report {

class StackCounts {
 public:
  struct Stack {
    // Stacks of different kinds are never merged.
    uint64_t kind = 0;
    // The innermost first.
    std::u32string frames;
    // Whatever else tells stacks apart.
    uint64_t detail = 0;

    bool operator<(const Stack& other) const {
      return std::tie(kind, frames, detail) < std::tie(other.kind, other.frames, other.detail);
    }
    size_t bytes() const { return kBytesPerStack + frames.size() * sizeof(char32_t); }
  };

  explicit StackCounts(size_t most_bytes) : most_bytes_(most_bytes) {}

  void add(Stack stack, uint64_t count) {
    auto [entry, is_new] = counts_.try_emplace(std::move(stack));
    entry->second += count;
    total_ += count;
    if (is_new) bytes_ += entry->first.bytes();
    if (bytes_ > most_bytes_) thin_out();
  }

  const std::map<Stack, uint64_t>& counts() const { return counts_; }

 private:
  static constexpr size_t kBytesPerStack = 128;

  static bool end_alike(const Stack& one, const Stack& other) {
    return one.kind == other.kind && one.frames.compare(0, 1, other.frames, 0, 1) == 0;
  }

  void thin_out() {
    // At least half of them have no more than this.
    uint64_t rare = 2 * total_ / counts_.size();
    auto single = counts_.end();
    for (auto next = counts_.begin(); next != counts_.end();) {
      auto kept = next++;
      if (kept->second > rare) continue;
      if (single == counts_.end() || !end_alike(single->first, kept->first)) {
        single = kept;
        continue;
      }
      auto dropped = std::exchange(single, counts_.end());
      uint64_t both = kept->second + dropped->second;
      if (random_() % both < dropped->second) std::swap(kept, dropped);
      kept->second = both;
      bytes_ -= dropped->first.bytes();
      counts_.erase(dropped);
    }
    // A program may have more innermost frames than there is room for, and each keeps a stack.
    most_bytes_ = std::max(most_bytes_, bytes_ + bytes_ / 8);
  }

  std::map<Stack, uint64_t> counts_;
  uint64_t total_ = 0;
  size_t bytes_ = 0;
  size_t most_bytes_;
  std::mt19937_64 random_;
};

}  // namespace demi::report
