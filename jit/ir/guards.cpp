#include "jit/ir/guards.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace demi::jit {
namespace {

// A test of anything in an object's class record is a test of the object.
Node* subject_of(Node* value) {
  value = current(value);
  bool is_of_class = value->is(Op::kLoadClass) ||
                     (value->is(Op::kLoad) && value->type != Type::kRef && value->input(0).type != Type::kRef);
  return is_of_class ? subject_of(value->inputs[0]) : value;
}

// Where code has been copied, what was read from an object's class may have become a choice among constants and such
// reads, which no longer says whose class it was.
bool may_be_of_class(Node* value) {
  std::vector<Node*> found{current(value)};
  for (size_t i = 0; i < found.size(); ++i) {
    Node& each = *found[i];
    if (each.is_constant() || subject_of(&each) != &each) continue;
    if (!each.is(Op::kSelect) && (!each.is(Op::kPhi) || each.block->is_loop_header())) return false;
    for (Node* input : each.inputs.subspan(each.is(Op::kSelect) ? 2 : 0)) {
      if (std::ranges::find(found, current(input)) == found.end()) found.push_back(current(input));
    }
  }
  return true;
}

// If the choice is made in the test's own loop, then so are the tests that led to it, and those name their objects.
bool may_test_any_class(const Node& test) {
  if (test.block->loop == nullptr || !current(test.inputs[1])->is_constant()) return false;
  Node& subject = *subject_of(test.inputs[0]);
  return (subject.is(Op::kPhi) || subject.is(Op::kSelect)) && subject.type != Type::kRef &&
         !test.block->loop->defines(subject) && may_be_of_class(&subject);
}

class GuardNamer {
 public:
  explicit GuardNamer(Graph& graph) : graph_(graph), last_merge_(graph.block_count()) {}

  void visit(const Block& block) {
    bool is_merge = block.predecessors.size() > 1 && !block.is_loop_header();
    if (block.dominator != nullptr) last_merge_[block.id] = is_merge ? block.order : last_merge_[block.dominator->id];
    for (Node* node : block.nodes) {
      if (node->has(kNeedsCheckedInputs)) name(*node);
      if (node->has(kTests) && node->has(kStays)) note(*node);
    }
  }

 private:
  using Tests = std::unordered_map<const Node*, std::vector<Node*>>;

  void note(Node& test) {
    if (may_test_any_class(test)) of_value_[nullptr].push_back(&test);
    for (Node* input : test.inputs) {
      const Node& subject = *subject_of(input);
      if (subject.is(Op::kArrayLength)) of_length_[current(subject.inputs[0])].push_back(&test);
      if (!subject.is_constant() || (subject.type == Type::kRef && !subject.is_constant(0))) {
        of_value_[&subject].push_back(&test);
      }
    }
  }

  void name(Node& node) {
    found_.clear();
    if (node.is(Op::kDiv) || node.is(Op::kRem)) {
      gather(node, of_value_, current(node.inputs[1]));
    } else if (is_call(node)) {
      for (Node* input : node.inputs) gather(node, of_value_, current(input));
    } else {
      gather(node, of_value_, subject_of(node.inputs[0]));
      gather(node, of_value_, nullptr);
    }
    if (const Node* index = is_access(node) ? current(node.index()) : nullptr) {
      index->is_constant() ? gather(node, of_length_, current(node.inputs[0])) : gather(node, of_value_, index);
    }
    node.guards = graph_.keep<Node*>(found_);
  }

  // From the latest. A branch never moves, so it stands for all the tests before it.
  void gather(const Node& node, const Tests& tests, const Node* subject) {
    auto known = tests.find(subject);
    if (known == tests.end()) return;
    for (auto test = known->second.rbegin(); test != known->second.rend(); ++test) {
      const Block& block = *(*test)->block;
      if (block.order >= last_merge_[node.block->id] && !block.dominates(*node.block)) continue;
      if (std::ranges::find(found_, *test) == found_.end()) found_.push_back(*test);
      if ((*test)->has(kEndsBlock)) return;
    }
  }

  Graph& graph_;
  // By block id: the order of the nearest merge that dominates it. Any block before that may lead to it.
  std::vector<uint32_t> last_merge_;
  // Null stands for any object.
  Tests of_value_;
  // By the array.
  Tests of_length_;
  std::vector<Node*> found_;
};

}  // namespace

void name_guards(Graph& graph, std::span<Block* const> blocks) {
  GuardNamer namer(graph);
  for (const Block* block : blocks) namer.visit(*block);
}

bool is_test_of(const Node& test, const Node& object) {
  return may_test_any_class(test) ||
         std::ranges::any_of(test.inputs, [&](Node* input) { return subject_of(input) == &object; });
}

}  // namespace demi::jit
