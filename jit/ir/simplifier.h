// Adds nodes to a graph in their simplest form: folded, numbered, and with the tests above them taken into account. The
// graph builder and the simplify pass both feed it, a block at a time, each after its dominator.
#pragma once

#include <optional>
#include <vector>

#include "jit/ir/graph.h"

namespace demi::jit {

struct Comparison {
  Test test;
  Node* left;
  Node* right;

  static Comparison of(const Node& node) { return {node.test(), node.inputs[0], node.inputs[1]}; }
  Comparison negated() const { return {test.negated(), left, right}; }
};

class Simplifier {
 public:
  explicit Simplifier(Graph& graph) : graph_(graph) {}

  Graph& graph() const { return graph_; }
  // Where nodes go, and the bytecode that new ones are said to come from.
  Block* block = nullptr;
  Origin origin;

  // Returns a node with the same value: this one, appended to the block, or a simpler or an earlier one. A guard that
  // cannot fail is dropped; one that is kept is assumed from here on.
  Node& add(Node& node);
  Node& add(Op op, ValueType type, std::initializer_list<Node*> inputs, const Payload& payload = {}) {
    return add(make(op, type, inputs, payload));
  }
  // Not yet added.
  Node& make(Op op, ValueType type, std::initializer_list<Node*> inputs = {}, const Payload& payload = {});
  void add_guard(const Comparison& comparison, Reason reason, FrameState* state);
  Node& select(Comparison comparison, Node& if_true, Node& if_false);

  // Puts the comparison in its simplest form, and gives its answer in this block if that is certain.
  std::optional<bool> decide(Comparison& comparison);
  // It holds from here on, in this block and those that it dominates. It is in its simplest form.
  void assume(const Comparison& comparison);
  // Assumes the outcome of the branch that is the only way into this block, if there is one.
  void assume_branch_taken();
  // What is certain of the value here.
  Stamp stamp(const Node& node) const;

  // Says that an immutable load gives `value` from here on, and forgets what it gave before.
  void set_immutable(Node& base, Access access, Node& value);

 private:
  struct Key {
    uint64_t operation;
    int64_t payload;
    std::array<uint32_t, 4> inputs;
    bool operator==(const Key&) const = default;
  };
  // True in the blocks that `block` dominates. Those of one bucket, or of one node, are chained from the newest.
  struct Known {
    Key key;
    const Block* block;
    Node* value;
    uint32_t previous;
  };
  struct Fact {
    Stamp stamp;
    const Block* block;
    uint32_t previous;
  };

  Node* add_test(Node& node);
  Node* fold_header_load(Node& node);
  Node& keep(Node& node);
  std::optional<bool> recall(const Comparison& comparison);
  void remember(const Comparison& comparison);
  static Key key_of(const Node& node);
  static Key key_of(const Comparison& comparison, bool& is_negated);
  uint32_t& bucket_of(const Key& key);
  Node* recall(const Key& key);
  void remember(const Key& key, Node& value);
  void refine(const Node& node, const Stamp& stamp);
  void assume_order(const Comparison& comparison);

  Graph& graph_;
  // Index zero of each ends a chain.
  std::vector<Known> known_{1};
  std::vector<Fact> facts_{1};
  std::vector<uint32_t> buckets_ = std::vector<uint32_t>(256);
  std::vector<uint32_t> newest_fact_;
};

// The rules, each in its own file. They add what nodes they need, and return null if `node` itself is simplest.
Node* fold_arithmetic(Simplifier& simplifier, Node& node);
Node* fold_division(Simplifier& simplifier, Node& node);
// Rewrites a comparison to look through Compare and Select, with any constant on the right.
void simplify_comparison(Simplifier& simplifier, Comparison& comparison);
std::optional<bool> decide_by_stamps(const Simplifier& simplifier, const Comparison& comparison);
// What an int operation gives, if its last two inputs have these stamps. With one input, both are its.
Stamp range_of(const Node& node, const Stamp& left, const Stamp& right);
// One of kDeferrable, as Java does it.
int32_t evaluate(Op op, int32_t left, int32_t right);
// Whether two constants of an integer type pass a test.
bool holds(Condition condition, int64_t left, int64_t right);

// What is certain of a value that has either stamp, and of one that has both.
Stamp either(const Stamp& first, const Stamp& second);
Stamp both(const Stamp& first, const Stamp& second);
// The stamp of a value that is declared with this class or primitive type.
Stamp declared_stamp(Class* klass);
Stamp declared_stamp(Type type);

}  // namespace demi::jit
