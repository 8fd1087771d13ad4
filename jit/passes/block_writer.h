// Adds nodes in the middle of blocks, choices among them. Until finish(), a choice lies in line in its block, as
//   If, the first side, Goto, the second side, Goto, a Phi if they give a value
// so that the order, dominators and loops stay valid meanwhile.
#pragma once

#include "jit/ir/graph.h"
#include "jit/ir/simplifier.h"

namespace demi::jit {

class BlockWriter {
 public:
  explicit BlockWriter(Graph& graph) : graph_(graph) {}

  Graph& graph() const { return graph_; }

  // What is added goes before the node at `position`, and comes from the same bytecode as `source`.
  void move_to(Block& block, size_t position, const Node& source);
  // Takes the node out of its block, and goes on in its place.
  void take_out(Node& node);

  Node& add(Node& node);
  Node& add(Op op, ValueType type, std::initializer_list<Node*> inputs, const Payload& payload = {});
  // 1 or 0.
  Node& truth(const Comparison& comparison);

  // Each side adds its nodes and returns its value. Both return null if they have none.
  template <typename IfTrue, typename IfFalse>
  Node* choose(const Comparison& comparison, double probability, IfTrue if_true, IfFalse if_false) {
    has_choices_ = true;
    add(Op::kIf, Type::kVoid, {comparison.left, comparison.right},
        Choice{comparison.test, static_cast<float>(probability)});
    Node* first = if_true();
    add(Op::kGoto, Type::kVoid, {});
    Node* second = if_false();
    add(Op::kGoto, Type::kVoid, {});
    return first == nullptr ? nullptr : &add(Op::kPhi, first->type, {first, second});
  }

  // Gives the choices their blocks.
  void finish();

 private:
  void split(Block& block);

  Graph& graph_;
  Block* block_ = nullptr;
  size_t position_ = 0;
  const Node* source_ = nullptr;
  bool has_choices_ = false;
};

}  // namespace demi::jit
