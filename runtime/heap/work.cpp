#include "runtime/heap/work.h"

namespace demi {

void SharedWork::join() {
  std::lock_guard guard(lock_);
  ++busy_;
}

bool SharedWork::take(WorkStack& stack) {
  std::unique_lock guard(lock_);
  --busy_;
  while (batches_.empty() && busy_ != 0 && !is_halted_) {
    uint32_t seen = changes_;
    ++waiting_;
    is_hungry_ = true;
    guard.unlock();
    if (!spin_until([&] { return changes_ != seen; })) futex_wait(changes_, seen);
    guard.lock();
    --waiting_;
  }
  if (batches_.empty() || is_halted_) {
    announce();
    return false;
  }
  ++busy_;
  Batch batch = std::move(batches_.back());
  batches_.pop_back();
  guard.unlock();
  for (uintptr_t item : batch) stack.push(item);
  return true;
}

WorkStack SharedWork::share(WorkStack stack) {
  if (is_hungry_) give(stack.take_oldest(stack.size() / 2));
  return stack;
}

void SharedWork::give(Batch batch, bool is_deferred) {
  if (batch.empty()) return;
  std::lock_guard guard(lock_);
  batches_.insert(is_deferred ? batches_.begin() : batches_.end(), std::move(batch));
  announce();
}

void SharedWork::halt() {
  std::lock_guard guard(lock_);
  is_halted_ = true;
  announce();
}

void SharedWork::announce() {
  is_hungry_ = false;
  ++changes_;
  if (waiting_ != 0) futex_wake(changes_);
}

}  // namespace demi
