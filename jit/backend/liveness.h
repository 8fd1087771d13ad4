// The order in which registers are allocated, and where in it each value is live and is used.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "jit/ir/graph.h"

namespace demi::jit {

// Of values, by Liveness::index_of().
class ValueSet {
 public:
  explicit ValueSet(size_t size = 0) : words_((size + 63) / 64) {}
  bool contains(uint32_t index) const { return (words_[index / 64] >> index % 64 & 1) != 0; }
  void insert(uint32_t index) { words_[index / 64] |= uint64_t{1} << index % 64; }
  void erase(uint32_t index) { words_[index / 64] &= ~(uint64_t{1} << index % 64); }
  void operator|=(const ValueSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  template <typename Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) visit(i * 64 + std::countr_zero(rest));
    }
  }

 private:
  std::vector<uint64_t> words_;
};

// Constants and Virtual nodes need no place, and so are not values here.
inline bool is_value(const Node& node) {
  return node.type != Type::kVoid && !node.is_constant() && !node.is(Op::kVirtual);
}

class Liveness {
 public:
  static constexpr uint32_t kNever = UINT32_MAX;

  explicit Liveness(Graph& graph);

  // The graph's order, with the rarely run blocks moved to the end so that the others choose the registers. Each block
  // comes after at least one of its predecessors.
  const std::vector<Block*>& order() const { return order_; }
  bool is_cold(const Block& block) const { return blocks_[block.id].is_cold; }
  // A block takes a position for its phis, then one for each node.
  uint32_t start_of(const Block& block) const { return blocks_[block.id].start; }
  uint32_t end_of(const Block& block) const { return start_of(block) + block.nodes.size(); }
  // The end of its last block that is not cold.
  uint32_t end_of(const Loop& loop) const { return blocks_[loop.header->id].loop_end; }

  size_t value_count() const { return values_.size(); }
  uint32_t index_of(const Node& value) const { return indexes_[value.id]; }
  Node& value_at(size_t index) const { return *values_[index]; }

  // Without the block's own phis.
  const ValueSet& live_in(const Block& block) const { return blocks_[block.id].live_in; }
  // With the inputs of its successor's phis.
  const ValueSet& live_out(const Block& block) const { return blocks_[block.id].live_out; }
  // The values whose last use, or unused definition, is at a position.
  std::span<Node* const> dying_at(uint32_t position) const;

  // The first position from `position` on that wants the value in a register. Frame states do not.
  uint32_t next_use(const Node& value, uint32_t position) const;
  // Likewise for a Java call that runs about as often as the code around it.
  uint32_t next_call(uint32_t position) const;
  // The most integer values, or floating ones, that are live at once in the loop's usual blocks.
  int pressure(const Loop& loop, bool floating) const {
    return blocks_[loop.header->id].loop_pressure[floating ? 1 : 0];
  }

 private:
  struct BlockFacts {
    bool is_cold = false;
    uint32_t start = 0;
    uint32_t loop_end = 0;
    std::array<int, 2> loop_pressure{};
    ValueSet live_in;
    ValueSet live_out;
  };

  void choose_order();
  void find_uses();
  void find_live_sets();
  void scan(Block& block, ValueSet& live, bool notes_deaths);

  Graph& graph_;
  std::vector<Block*> order_;
  std::vector<BlockFacts> blocks_;
  std::vector<uint32_t> indexes_;
  std::vector<Node*> values_;
  // Positions, by value and then ascending, with where each value's begin.
  std::vector<uint32_t> uses_;
  std::vector<uint32_t> first_use_;
  std::vector<uint32_t> calls_;
  // By descending position, with where each position's end.
  std::vector<Node*> deaths_;
  std::vector<uint32_t> deaths_end_;
};

}  // namespace demi::jit
