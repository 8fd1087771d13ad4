// One activation's control flow: it takes the blocks of bytecode in order, joins the paths that meet, and leads each
// exception to its handler.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "jit/frontend/builder.h"
#include "jit/frontend/flow_map.h"
#include "jit/frontend/frame.h"
#include "jit/frontend/loop_selector.h"

namespace demi::jit {

class ControlFlow {
 public:
  ControlFlow(Builder& builder, Frame& frame, ControlFlow* caller, int entry_bci);

  // Calls `parse` with the frame at each instruction that can be reached. Returns the result, if there is one, in the
  // builder's block, which is null if the method never returns.
  Node* walk(Slots entry, const std::function<void()>& parse);

  // Each ends the path.
  void go_to(int bci);
  // The result is null in a void method.
  void return_with(Node* result);
  // It may be called while a callee is being inlined.
  void throw_exception(Node& exception);

  // Whether going to the offset leaves a loop.
  bool leaves_loop(int bci) const { return map_.leaves_loop(block_index_, map_.successor_at(block_index_, bci)); }
  bool wants_checkpoint() const;
  // Whether an exception here meets a handler or a lock in the compiled method.
  bool intercepts_exceptions() const;

 private:
  struct OpenLoop {
    Block* header;
    // The phis, and the values that the loop does not change.
    Slots slots;
    std::vector<Path> back_edges;
  };

  void walk_block(int index, const std::function<void()>& parse);
  void jump(int bci, Slots slots);
  void open_loop(const FlowMap::Loop& loop);
  void open_selector(Slots entry);
  // A loop's phis are for the slots that `is_changed` names.
  void begin_loop(Slots& slots, double frequency, const std::function<bool(size_t)>& is_changed);
  void close_loop(int index);
  double loop_frequency(int bci);

  Builder& b_;
  Frame& frame_;
  ControlFlow* caller_;
  int entry_bci_;
  FlowMap map_;
  std::optional<LoopSelector> selector_;
  double entry_frequency_ = 1;
  int block_index_ = 0;
  // By block of the flow map.
  std::vector<std::vector<Path>> incoming_;
  std::map<int, OpenLoop> open_loops_;
  std::vector<Path> returns_;
};

}  // namespace demi::jit
