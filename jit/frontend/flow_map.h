// A method's blocks of bytecode, in the order in which ControlFlow takes them, and its loops.
#pragma once

#include <span>
#include <vector>

#include "runtime/records/member.h"

namespace demi::jit {

// Edges to handlers are there only from blocks that have thrown, or that end in athrow.
//
// Each loop has one entry, though the bytecode's may have more: code that is entered in mid-method comes into the loops
// around that place by a side door, and so does a coroutine that resumes. The rest of each such loop's iteration is a
// copy of its blocks, so that the loop proper is still entered through its header. Copies can multiply. Where they
// would, those loops become one instead, whose header is the *selector*: it stands first, and chooses where to go on.
class FlowMap {
 public:
  // The offset of the selector, which has no bytecode.
  static constexpr int kSelector = -1;

  struct Block {
    int start = 0;
    int end = 0;
    bool reaches_handlers = false;
    std::vector<int> successors{};
    // The innermost loop that holds it, or -1.
    int loop = -1;
  };
  struct Loop {
    int header;
    int parent;
    bool has_side_entry = false;
    // By local variable.
    std::vector<bool> is_assigned{};
  };

  FlowMap(Method& method, int entry_bci);

  // In reverse postorder, so the entry is first and only an edge to a loop's header goes back.
  const std::vector<Block>& blocks() const { return blocks_; }
  // The block that begins at the offset, or the selector if the way leads through that.
  int successor_at(int from, int bci) const;
  // Null unless the block is a header.
  const Loop* loop_headed_by(int block) const;
  bool leaves_loop(int from, int to) const { return blocks_[from].loop >= 0 && !contains(blocks_[from].loop, to); }

 private:
  void find_blocks(Method& method);
  enum class Visit : uint8_t { kEarliestFirst, kLatestFirst };
  void order_from(std::span<const int> roots, Visit visit);
  void find_loops();
  void remove_side_entries(Method& method, int entry_bci);
  bool copy_side_entered_loops(int entry, size_t most_bytes);
  int add_selector(int entry);
  void find_assignments(const Method& method);
  int block_starting_at(int bci) const;
  bool contains(int loop, int block) const;

  std::vector<Block> blocks_;
  // Inner loops come first.
  std::vector<Loop> loops_;
};

bool covers(const ExceptionHandler& handler, int bci);

}  // namespace demi::jit
