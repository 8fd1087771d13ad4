// What a trace has yet to look at. Each worker has a stack, and gives half of it away when another has run out.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <deque>
#include <utility>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/base/memory_limits.h"
#include "runtime/threads/futex.h"

namespace demi {

// Often enough that a worker waits for microseconds, and seldom enough that a list, which cannot be shared, loses
// little.
inline constexpr uint32_t kStepsBetweenSharing = 2048;

using Batch = std::vector<uintptr_t>;

// A loop moves it into a variable, where it stays in registers.
class WorkStack {
 public:
  WorkStack() = default;
  [[gnu::always_inline]] WorkStack(WorkStack&& other) noexcept { *this = std::move(other); }
  [[gnu::always_inline]] WorkStack& operator=(WorkStack&& other) noexcept {
    std::swap(bottom_, other.bottom_);
    std::swap(top_, other.top_);
    std::swap(end_, other.end_);
    return *this;
  }
  [[gnu::always_inline]] ~WorkStack() { std::free(bottom_); }

  bool is_empty() const { return top_ == bottom_; }
  size_t size() const { return top_ - bottom_; }
  uintptr_t top() const { return top_[-1]; }
  uintptr_t pop() { return *--top_; }
  bool has_on_top(uintptr_t item) const { return !is_empty() && top() == item; }
  // The processor could not predict whether an item is wanted, so there is no branch on that.
  [[gnu::always_inline]] void push(uintptr_t item, bool is_wanted = true) {
    if (top_ == end_) [[unlikely]] {
      size_t count = size();
      bottom_ = static_cast<uintptr_t*>(std::realloc(bottom_, (2 * count + kFirstRoom) * sizeof item));
      if (bottom_ == nullptr) exit_at_mapping_limit();
      top_ = bottom_ + count;
      end_ = top_ + count + kFirstRoom;
    }
    *top_ = item;
    top_ += static_cast<size_t>(is_wanted);
  }
  // The oldest items, which tend to lead furthest.
  Batch take_oldest(size_t count) {
    Batch oldest(bottom_, bottom_ + count);
    top_ = std::copy(bottom_ + count, top_, bottom_);
    return oldest;
  }

 private:
  static constexpr size_t kFirstRoom = 1024;

  uintptr_t* bottom_ = nullptr;
  uintptr_t* top_ = nullptr;
  uintptr_t* end_ = nullptr;
};

class SharedWork {
 public:
  // A worker joins, works, and then calls take() with an empty stack until that is false: when no worker has anything
  // left, or when the work is halted.
  void join();
  bool take(WorkStack& stack);
  // Now and then, while it works. Returns what it keeps.
  WorkStack share(WorkStack stack);
  // What is deferred is taken last.
  void give(Batch batch, bool is_deferred = false);

  // Workers that see this give back what they have.
  bool is_halted() const { return is_halted_.load(std::memory_order_relaxed); }
  void halt();
  // No worker has joined.
  void resume() { is_halted_ = false; }
  bool is_empty() const { return batches_.empty(); }

 private:
  void announce();

  Mutex lock_{Rank::kCollectorWork};
  std::deque<Batch> batches_;
  size_t busy_ = 0;
  size_t waiting_ = 0;
  Futex changes_ = 0;
  std::atomic<bool> is_hungry_ = false;
  std::atomic<bool> is_halted_ = false;
};

}  // namespace demi
