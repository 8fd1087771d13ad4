// Gives the stored values their places in the frame.
#include <algorithm>
#include <queue>

#include "jit/backend/allocation.h"

namespace demi::jit {
namespace {

constexpr uint32_t kVectorWords = 4;

// From the first to the last position at which the value's slot matters.
struct Life {
  uint32_t start = UINT32_MAX;
  uint32_t end = 0;
  const Node* value = nullptr;

  void include(uint32_t position) {
    start = std::min(start, position);
    end = std::max(end, position);
  }
};

std::vector<Life> find_lives(const Liveness& liveness) {
  std::vector<Life> lives(liveness.value_count());
  for (const Block* block : liveness.order()) {
    uint32_t position = liveness.start_of(*block);
    auto touch = [&](const Node* node) {
      if (is_value(*node)) lives[liveness.index_of(*node)].include(position);
    };
    liveness.live_in(*block).for_each([&](size_t index) { lives[index].include(position); });
    std::ranges::for_each(block->phis, touch);
    for (const Node* node : block->nodes) {
      ++position;
      touch(node);
      std::ranges::for_each(liveness.dying_at(position), touch);
    }
    liveness.live_out(*block).for_each([&](size_t index) { lives[index].include(position); });
    // An edge writes its phis.
    for (const Block* successor : block->successors) std::ranges::for_each(successor->phis, touch);
  }
  return lives;
}

}  // namespace

void assign_slots(const Liveness& liveness, const std::vector<bool>& is_stored, Allocation& allocation) {
  if (std::ranges::find(is_stored, true) == is_stored.end()) return;
  std::vector<Life> lives = find_lives(liveness);
  for (size_t i = 0; i < lives.size(); ++i) lives[i].value = is_stored[i] ? &liveness.value_at(i) : nullptr;
  std::erase_if(lives, [](const Life& life) { return life.value == nullptr; });
  std::ranges::sort(lives, {}, &Life::start);
  // Each slot, by when it comes free.
  using Slot = std::pair<uint32_t, int>;
  std::array<std::priority_queue<Slot, std::vector<Slot>, std::greater<>>, 2> slots;
  for (const Life& life : lives) {
    bool is_vector = life.value->is_vector();
    auto& queue = slots[is_vector ? 1 : 0];
    int& slot = allocation.homes[life.value->id].slot;
    if (!queue.empty() && queue.top().first < life.start) {
      slot = queue.top().second;
      queue.pop();
    } else {
      slot = static_cast<int>(allocation.frame_words);
      allocation.frame_words += is_vector ? kVectorWords : 1;
    }
    queue.emplace(life.end, slot);
  }
}

}  // namespace demi::jit
