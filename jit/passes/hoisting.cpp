// Moves values and guards that do not change out of loops, from the innermost outwards. A guard that moves is a guess,
// since the loop might never have reached it.
// A node that needs checked inputs moves only if no test that stays above it in the loop can have been that check.
// Which test once proved an index in bounds is not recorded, so the load of an element takes a new guard with it.
// After: blocks and edges are unchanged.
#include <algorithm>

#include "jit/passes/alias_set.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/passes/tunables.h"
#include "runtime/heap/object.h"

namespace demi::jit {
namespace {

class Hoisting {
 public:
  // `tested_in` has, by id, the last loop in which a test that stays looked at the reference.
  Hoisting(const Loop& loop, Simplifier& simplifier, std::vector<const Loop*>& tested_in)
      : loop_(loop), simplifier_(simplifier), preheader_(simplifier, loop), tested_in_(tested_in) {}

  bool run() {
    for (const Block* block : loop_.blocks) {
      for (const Node* node : block->nodes) writes_.add_writes_of(*node);
    }
    size_t moved = 0;
    for (Block* block : loop_.blocks) {
      for (Node*& node : block->nodes) {
        for (Node*& input : node->inputs) input = current(input);
        if (hoist(*node)) {
          node = nullptr;
        } else if (node->has(kTests) && !node->is(Op::kSelect)) {
          std::ranges::for_each(node->inputs, [&](const Node* input) { note_test_of(*input); });
        }
      }
      moved += std::erase(block->nodes, nullptr);
    }
    return moved != 0;
  }

 private:
  void note_test_of(const Node& value) {
    const Node& subject = value.is(Op::kLoadClass) ? value.input(0) : value;
    if (subject.type != Type::kRef) return;
    tested_in_.resize(simplifier_.graph().node_count());
    tested_in_[subject.id] = &loop_;
  }

  bool is_unchecked(const Node& value) const {
    return value.is_constant(0) || (value.id < tested_in_.size() && tested_in_[value.id] == &loop_);
  }

  bool hoist(Node& node) {
    if (node.has(kUnique | kWrites | kBarrier) || (node.has(kStays) && !node.is(Op::kGuard))) return false;
    if (std::ranges::any_of(node.inputs, [&](const Node* input) { return loop_.defines(*input); })) return false;
    if (node.block->frequency < tunables::kHoistedValueShare * loop_.latch().frequency) return false;
    if (node.has(kReads) && (node.access.alias == kAnyMemory || writes_.may_hold(node.access.alias))) return false;
    if (node.is(Op::kGuard)) return require(node, Comparison::of(node));
    if (node.has(kNeedsCheckedInputs) && !check_inputs(node)) return false;
    Node& value = simplifier_.add(node);
    if (&value != &node) node.replacement = &value;
    return true;
  }

  bool require(const Node& node, Comparison comparison) {
    if (std::optional<bool> answer = simplifier_.decide(comparison)) return *answer;
    double frequency = node.block->frequency;
    return frequency >= tunables::kHoistedGuardShare * loop_.latch().frequency &&
           frequency >= tunables::kHoistedGuardRuns * loop_.preheader().frequency &&
           preheader_.require(comparison, Reason::kHoisted);
  }

  // Says whether the node is safe in front of the loop, and adds the guard that this takes.
  bool check_inputs(const Node& node) {
    Node& first = node.input(0);
    if (node.is(Op::kDiv) || node.is(Op::kRem)) {
      Node& zero = simplifier_.graph().constant(node.type, 0);
      return node.is_floating() || require(node, {{Condition::kNotEqual}, node.inputs[1], &zero});
    }
    if (first.is(Op::kLoadClass) && node.is(Op::kLoad))
      return node.inputs.size() == 1 && node.access.offset < int{kVtableOffset};
    if (first.type != Type::kRef || is_unchecked(first)) return false;
    if (!node.is(Op::kLoad) || node.index() == nullptr) return true;
    bool is_element = node.index()->type == Type::kInt && node.access.offset == kArrayDataOffset &&
                      node.access.alias == array_alias(node.access.type);
    if (!is_element) return false;
    Node& length = simplifier_.add(Op::kArrayLength, Type::kInt, {&first});
    return require(node, {{Condition::kBelow}, node.index(), &length});
  }

  const Loop& loop_;
  Simplifier& simplifier_;
  Preheader preheader_;
  std::vector<const Loop*>& tested_in_;
  AliasSet writes_;
};

}  // namespace

bool hoist_invariants(Graph& graph) {
  std::vector<const Loop*> tested_in;
  bool changed = false;
  for (auto loop = graph.loops.rbegin(); loop != graph.loops.rend(); ++loop) {
    Simplifier simplifier(graph);
    changed |= Hoisting(*loop, simplifier, tested_in).run();
  }
  if (changed) graph.apply_replacements();
  return changed;
}

}  // namespace demi::jit
