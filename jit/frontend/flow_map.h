// A method's blocks of bytecode, in the order in which ControlFlow takes them, and its loops.
#pragma once

#include <vector>

#include "runtime/records/member.h"

namespace demi::jit {

// Edges to handlers are there only from blocks that have thrown, or that end in athrow.
//
// Code that is entered in mid-method comes into the loops around that place by a side door. The rest of each such
// loop's iteration is a copy of its blocks, so that the loop proper is still entered through its header.
class FlowMap {
 public:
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
    // By local variable.
    std::vector<bool> is_assigned{};
  };

  FlowMap(Method& method, int entry_bci);

  // False if a loop has two entries.
  bool is_reducible() const { return is_reducible_; }
  // In reverse postorder, so the entry is first and only an edge to a loop's header goes back.
  const std::vector<Block>& blocks() const { return blocks_; }
  int successor_at(int from, int bci) const;
  // Null unless the block is a header.
  const Loop* loop_headed_by(int block) const;
  bool leaves_loop(int from, int to) const { return blocks_[from].loop >= 0 && !contains(blocks_[from].loop, to); }

 private:
  void find_blocks(Method& method);
  void order_from(int entry);
  void find_loops();
  void copy_side_entered_loops(int entry);
  void find_assignments(const Method& method);
  int block_starting_at(int bci) const;
  bool contains(int loop, int block) const;

  std::vector<Block> blocks_;
  // Inner loops come first.
  std::vector<Loop> loops_;
  bool is_reducible_ = true;
};

bool covers(const ExceptionHandler& handler, int bci);

}  // namespace demi::jit
