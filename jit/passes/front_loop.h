// A loop in front of a counted one that does several of its iterations at a time, and leaves it the rest.
#pragma once

#include "jit/passes/loops.h"

namespace demi::jit {

// An innermost counted loop with a constant step, whose header only tests and whose one other block is its latch.
std::optional<CountedLoop> as_straight(const Loop& loop);
// How many times the loop goes round for each entry, by the profile.
double trip_count(const Loop& loop);

class FrontLoop {
 public:
  // Changes nothing yet.
  FrontLoop(Graph& graph, const Loop& loop, const CountedLoop& counted, int iterations)
      : graph_(graph), loop_(loop), counted_(counted), iterations_(iterations) {}

  // The limit for the counter before which all of the next `iterations` will run. It adds to the preheader.
  Node& limit(Simplifier& preheader) const;
  // Makes the blocks, and a phi for the counter, whose step is left to the caller. The graph then needs analyze().
  void open(Node& limit);
  // A phi of the new header, like `model` if that is given. Its second input is left to the caller.
  Node& add_phi(Node& start, const Node* model = nullptr);

  Node* counter = nullptr;
  Block* header = nullptr;
  Block* body = nullptr;
  // The new preheader of the old loop, whose phis the caller must give their new starts.
  Block* exit = nullptr;

 private:
  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  int iterations_;
};

}  // namespace demi::jit
