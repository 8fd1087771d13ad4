// Turns scalar arithmetic into the vector operations that this processor has.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "jit/ir/simplifier.h"

namespace demi::jit {

// All its vectors have the same number of lanes. If that is too many for ints, their lanes are shorts or bytes and hold
// only the low bits. Its nodes are in no block, so an attempt that fails leaves the graph as it was.
class VectorCode {
 public:
  // `vector_of_phi` is asked for those that have not been defined.
  VectorCode(Graph& graph, const Loop& loop, int lanes, std::function<Node&(Node&)> vector_of_phi);

  // What runs before the loop, and what has been made since the last call of take().
  const std::vector<Node*>& setup() const { return setup_; }
  std::vector<Node*> take() { return std::exchange(code_, {}); }
  // Whether the processor has all that was asked for, and some of it fills a register.
  bool is_usable() const;
  void require(bool holds) { is_possible_ &= holds; }

  ValueType type_for(Type scalar) const { return {scalar == Type::kInt ? int_lane_ : scalar, lanes_}; }
  void define(const Node& scalar, Node& vector) { vectors_[&scalar] = &vector; }
  // Unless it is defined, it is made from its inputs.
  Node& vector_of(Node& scalar);

  // Each is also for scalars.
  Node& add(Node& node);
  Node& add(Op op, ValueType type, std::initializer_list<Node*> inputs, const Payload& payload = {});
  Node& apply(Op op, Node& left, Node& right);
  // The same in front of the loop.
  Node& prepare(Op op, Node& left, Node& right);
  Node& splat(ValueType type, int64_t bits);
  Node& constants(ValueType type, const std::function<int64_t(int lane)>& value_of);
  // The mask of the lanes that pass the test, or if `is_inverted` of those that fail it.
  struct Mask {
    Node* lanes;
    bool is_inverted;
  };
  Mask test(const Comparison& comparison);
  // Each is of the elements from the index on, or else of those up to it. If `is_reversed`, the last comes first.
  Node& load(const Node& scalar, Node& index, bool ends_at_index, bool is_reversed);
  void store(const Node& scalar, Node& index, bool ends_at_index, bool is_reversed);

 private:
  Node& translate(Node& scalar);
  Node& translate_conversion(Node& scalar);
  Node& translate_shift(Node& scalar);
  Node* translate_high_product(Node& scalar);
  Node& broadcast(Node& scalar, ValueType type);
  Node& shift(Op op, Node& vector, int distance);
  Node& resize(Node& vector, Type lane);
  Node& blend(Mask mask, Node& if_true, Node& if_false);
  Mask compare(Test test, Node& left, Node& right);
  Access access_for(const Node& scalar, bool ends_at_index) const;
  // Whether a lane holds all of the value, read as a signed or an unsigned number.
  bool fits(const Node& scalar, bool is_signed) const;

  Graph& graph_;
  const Loop& loop_;
  std::function<Node&(Node&)> vector_of_phi_;
  int lanes_;
  Type int_lane_;
  // Of the scalar that is being translated.
  Origin origin_;
  std::vector<Node*> setup_;
  std::vector<Node*> code_;
  std::unordered_map<const Node*, Node*> vectors_;
  std::map<std::pair<uint32_t, Type>, Node*> broadcasts_;
  uint32_t widest_ = 0;
  bool is_possible_ = true;
};

}  // namespace demi::jit
