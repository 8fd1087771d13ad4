// A method in SSA form on a control-flow graph. Between passes these hold, and verify() checks them:
//   - Each successor of a block with several successors has no other predecessor.
//   - The graph is reducible. A loop's header has two predecessors: its preheader, then its one latch.
//   - A phi's inputs are in the order of its block's predecessors.
//   - Each node fits its operation's signature, and lies below the guards that it names.
//   - No node has a replacement, and the order, dominators and loops are those that analyze() would find.
#pragma once

#include <deque>
#include <initializer_list>
#include <memory_resource>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "jit/ir/node.h"

namespace demi::jit {

struct Loop;

struct Block {
  // Dense, and stable for the block's life.
  uint32_t id = 0;
  std::vector<Block*> predecessors;
  std::vector<Block*> successors;
  std::vector<Node*> phis;
  // The last one ends the block.
  std::vector<Node*> nodes;
  // How often it runs for each entry of the method.
  double frequency = 1;

  // Its index in Graph::blocks.
  uint32_t order = 0;
  Block* dominator = nullptr;
  // The innermost.
  Loop* loop = nullptr;

  Node& last() const { return *nodes.back(); }
  bool is_loop_header() const;
  size_t predecessor_index(const Block& predecessor) const;
  void set_dominator(Block* immediate);
  // A block dominates itself.
  bool dominates(const Block& other) const;
  Block& common_dominator(Block& other);

 private:
  // Depth in the dominator tree, and an ancestor far enough up to make a climb logarithmic.
  uint32_t depth_ = 0;
  Block* skip_ = nullptr;
};

struct Loop {
  Block* header = nullptr;
  Loop* parent = nullptr;
  int depth = 1;
  bool is_innermost = true;
  // A run of Graph::blocks that starts with the header, nested loops included.
  std::span<Block* const> blocks{};

  Block& preheader() const { return *header->predecessors[0]; }
  Block& latch() const { return *header->predecessors[1]; }
  bool contains(const Block& block) const { return block.order - header->order < blocks.size(); }
  // Constants are in no block.
  bool defines(const Node& node) const { return node.block != nullptr && contains(*node.block); }
};

inline bool Block::is_loop_header() const { return loop != nullptr && loop->header == this; }

class Graph {
 public:
  // The entry, then reverse postorder with each loop's blocks together.
  std::vector<Block*> blocks;
  // Outer loops come before those inside them.
  std::deque<Loop> loops;
  // What the code is called with.
  std::vector<Type> parameters;
  // What has_wide_references() said when the compilation began.
  bool is_wide = false;

  // It is appended to `blocks`, out of order until analyze().
  Block& new_block(double frequency);
  // In no block yet. Without a payload it gets its operation's default.
  Node& new_node(Op op, ValueType type, std::span<Node* const> inputs, const Payload& payload = {});
  Node& new_node(Op op, ValueType type, std::initializer_list<Node*> inputs = {}, const Payload& payload = {}) {
    return new_node(op, type, std::span(inputs.begin(), inputs.size()), payload);
  }
  // With its own array of the same inputs, and the same state; in no block, and with no guards.
  Node& copy(const Node& node);
  // With its own array of the same slots, and the same caller.
  FrameState& copy(const FrameState& state);

  // Constants are shared.
  Node& constant(Type type, int64_t bits);
  Node& constant(int32_t value) { return constant(Type::kInt, value); }
  Node& constant(const Class& klass);
  // An int or a long. Neither this nor a class takes part in arithmetic, so saved code can be given another.
  Node& address(Type type, const void* pointer) { return shared_constant(type, reinterpret_cast<int64_t>(pointer)); }
  // Among the constants of all types.
  Literal::Uses uses_of(int64_t bits) const;
  Node& null() { return constant(Type::kRef, 0); }

  // Memory that lives as long as the graph, and is not destroyed.
  template <typename T>
  std::span<T> allocate(size_t count) {
    T* first = static_cast<T*>(arena_.allocate(count * sizeof(T) + 1, alignof(T)));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }
  template <typename T>
  T& make(const T& value) {
    return *new (arena_.allocate(sizeof(T), alignof(T))) T(value);
  }
  template <typename T>
  std::span<T> keep(std::span<const T> values) {
    std::span<T> kept = allocate<T>(values.size());
    std::copy(values.begin(), values.end(), kept.begin());
    return kept;
  }

  // One more than the highest id.
  uint32_t node_count() const { return node_count_; }
  uint32_t block_count() const { return all_blocks_.size(); }
  // A value that no FrameState::visit has yet.
  uint32_t new_visit() { return ++visits_; }

  // Drops each node that has a replacement from its block, and redirects its uses.
  void apply_replacements();
  // Drops the blocks that cannot be reached, and finds the order, dominators and loops. Call it after changing edges.
  void analyze();

 private:
  Node& shared_constant(Type type, int64_t bits);

  std::pmr::monotonic_buffer_resource arena_{64 * kKiB};
  std::deque<Block> all_blocks_;
  std::array<std::unordered_map<int64_t, Node*>, 5> constants_;
  uint32_t node_count_ = 0;
  uint32_t visits_ = 0;
};

void append(Block& block, Node& node);
// Before the node that ends the block, which is not a MayThrow.
void insert_at_end(Block& block, Node& node);
// The caller gives the phis of `to` their new inputs.
void add_edge(Block& from, Block& to);
// With the phi inputs that came along it. The caller mends the node that ends `from`.
void remove_edge(Block& from, Block& to);
// Makes a block that ends in a choice go to just one of its successors.
void keep_only_successor(Graph& graph, Block& block, Block& kept);

std::string to_text(const Graph& graph);
// What is wrong with the graph, or nothing.
std::string verify(const Graph& graph);

}  // namespace demi::jit
