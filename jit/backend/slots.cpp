// Gives the stored values their places in the frame.
//
// A slot is written only while its value is live, or on the edge to its phi. So values that are never live together can
// share one, and where those are a phi and its inputs, the edges move nothing.
#include <algorithm>
#include <array>
#include <map>
#include <queue>

#include "jit/backend/allocation.h"

namespace demi::jit {
namespace {

constexpr uint32_t kVectorWords = 4;

// Two for each position: a node reads at the first, and its value is there from the second.
using Time = uint32_t;
constexpr Time before(uint32_t position) { return 2 * position; }
constexpr Time after(uint32_t position) { return 2 * position + 1; }

// The first time of each stretch, and its last. They do not overlap.
using Life = std::map<Time, Time>;

bool overlaps(const Life& life, Time first, Time last) {
  auto next = life.upper_bound(last);
  return next != life.begin() && std::prev(next)->second >= first;
}

class SlotSharing {
 public:
  SlotSharing(const Liveness& liveness, const std::vector<bool>& is_stored)
      : liveness_(liveness), is_stored_(is_stored), lives_(liveness.value_count()), leaders_(liveness.value_count()) {
    for (uint32_t i = 0; i < leaders_.size(); ++i) leaders_[i] = i;
  }

  void run(Allocation& allocation) {
    for (const Block* block : liveness_.order()) add_to_lives(*block);
    for (const Copy& copy : find_copies()) join(leader_of(copy.phi), leader_of(copy.input));
    place_leaders(allocation);
    for (uint32_t i = 0; i < leaders_.size(); ++i) slot_of(i, allocation) = slot_of(leader_of(i), allocation);
  }

 private:
  struct Copy {
    uint32_t phi;
    uint32_t input;
    double frequency;
  };

  bool is_stored(const Node& node) const { return is_value(node) && is_stored_[liveness_.index_of(node)]; }
  int& slot_of(uint32_t index, Allocation& allocation) const {
    return allocation.homes[liveness_.value_at(index).id].slot;
  }

  // The blocks come in order, so a value's last stretch is the one that may go on.
  void add_to_lives(const Block& block) {
    uint32_t position = liveness_.start_of(block);
    auto begin = [&](size_t index, Time time) {
      if (!is_stored_[index]) return;
      Life& life = lives_[index];
      if (life.empty() || life.rbegin()->second + 1 != time) life.emplace_hint(life.end(), time, time);
      life.rbegin()->second = after(liveness_.end_of(block));
    };
    auto end_dying = [&] {
      for (const Node* value : liveness_.dying_at(position)) {
        if (!is_stored(*value)) continue;
        auto& [first, last] = *lives_[liveness_.index_of(*value)].rbegin();
        last = std::max(first, before(position));
      }
    };
    liveness_.live_in(block).for_each([&](size_t index) { begin(index, before(position)); });
    for (const Node* phi : block.phis) begin(liveness_.index_of(*phi), before(position));
    end_dying();
    for (const Node* node : block.nodes) {
      ++position;
      if (is_value(*node)) begin(liveness_.index_of(*node), after(position));
      end_dying();
    }
  }

  // From the most frequent.
  std::vector<Copy> find_copies() const {
    std::vector<Copy> copies;
    // By input.
    std::vector<size_t> latest(lives_.size(), SIZE_MAX);
    for (const Block* block : liveness_.order()) {
      for (const Node* phi : block->phis) {
        for (size_t edge = 0; is_stored(*phi) && edge < phi->inputs.size(); ++edge) {
          if (!is_stored(phi->input(edge)) || phi->input(edge).is_vector() != phi->is_vector()) continue;
          Copy copy{liveness_.index_of(*phi), liveness_.index_of(phi->input(edge)), 0};
          size_t& known = latest[copy.input];
          if (known == SIZE_MAX || copies[known].phi != copy.phi) {
            known = copies.size();
            copies.push_back(copy);
          }
          copies[known].frequency += block->predecessors[edge]->frequency;
        }
      }
    }
    std::ranges::stable_sort(copies, std::greater{}, &Copy::frequency);
    return copies;
  }

  uint32_t leader_of(uint32_t index) {
    while (leaders_[index] != index) index = leaders_[index] = leaders_[leaders_[index]];
    return index;
  }

  void join(uint32_t larger, uint32_t smaller) {
    if (lives_[larger].size() < lives_[smaller].size()) std::swap(larger, smaller);
    auto interferes = [&](const auto& stretch) { return overlaps(lives_[larger], stretch.first, stretch.second); };
    if (std::ranges::any_of(lives_[smaller], interferes)) return;
    lives_[larger].merge(lives_[smaller]);
    leaders_[smaller] = larger;
  }

  void place_leaders(Allocation& allocation) const {
    std::vector<std::pair<Time, uint32_t>> starts;
    for (uint32_t i = 0; i < lives_.size(); ++i) {
      if (!lives_[i].empty()) starts.emplace_back(lives_[i].begin()->first, i);
    }
    std::ranges::sort(starts);
    // Each slot, by when it comes free.
    using Slot = std::pair<Time, int>;
    std::array<std::priority_queue<Slot, std::vector<Slot>, std::greater<>>, 2> slots;
    for (auto [start, index] : starts) {
      bool is_vector = liveness_.value_at(index).is_vector();
      auto& queue = slots[is_vector ? 1 : 0];
      int& slot = slot_of(index, allocation);
      if (!queue.empty() && queue.top().first < start) {
        slot = queue.top().second;
        queue.pop();
      } else {
        slot = static_cast<int>(allocation.frame_words);
        allocation.frame_words += is_vector ? kVectorWords : 1;
      }
      queue.emplace(lives_[index].rbegin()->second, slot);
    }
  }

  const Liveness& liveness_;
  const std::vector<bool>& is_stored_;
  // By value. Those that share a slot have a leader, which has the lives of them all.
  std::vector<Life> lives_;
  std::vector<uint32_t> leaders_;
};

}  // namespace

void assign_slots(const Liveness& liveness, const std::vector<bool>& is_stored, Allocation& allocation) {
  if (std::ranges::find(is_stored, true) != is_stored.end()) SlotSharing(liveness, is_stored).run(allocation);
}

}  // namespace demi::jit
