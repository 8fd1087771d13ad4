// Moves values and guards that do not change out of loops, from the innermost outwards. A guard that moves is a guess,
// since the loop might never have reached it.
// A node that needs checked inputs moves only if none of the tests of its base that it names stays in the loop. A test
// of its index or its divisor is not waited for: the node takes a new guard with it.
// If the loop stores into arrays of its kind, it also takes the guess that those are other arrays.
// After: blocks and edges are unchanged.
#include <algorithm>

#include "jit/ir/guards.h"
#include "jit/passes/alias_set.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

class Hoisting {
 public:
  Hoisting(Graph& graph, const Loop& loop) : loop_(loop), simplifier_(graph), preheader_(simplifier_, loop) {}

  bool run() {
    for (const Block* block : loop_.blocks) {
      for (const Node* node : block->nodes) {
        if (!node->has(kWrites | kBarrier)) continue;
        writes_.add_writes_of(*node);
        writers_.push_back(node);
      }
    }
    bool changed = sweep();
    // By now the arrays that the loop stores into may be known in front of it.
    if (!has_kept_element_) return changed;
    may_guess_at_aliases_ = true;
    return sweep() || changed;
  }

 private:
  bool sweep() {
    size_t moved = 0;
    for (Block* block : loop_.blocks) {
      for (Node*& node : block->nodes) {
        for (Node*& input : node->inputs) input = current(input);
        if (hoist(*node)) node = nullptr;
      }
      moved += std::erase(block->nodes, nullptr);
    }
    return moved != 0;
  }

  bool hoist(Node& node) {
    if (node.has(kUnique | kWrites | kBarrier) || (node.has(kStays) && !node.is(Op::kGuard))) return false;
    if (std::ranges::any_of(node.inputs, [&](const Node* input) { return loop_.defines(*input); })) return false;
    if (node.block->frequency < tunables::hoisted_share * loop_.latch().frequency) return false;
    bool is_overwritten = node.has(kReads) && (node.alias() == kAnyMemory || writes_.may_hold(node.alias()));
    if (is_overwritten && !may_be_apart(node)) return false;
    if (node.is(Op::kGuard)) {
      if (!require(node, Comparison::of(node))) return false;
      node.block = nullptr;
      return true;
    }
    if (node.has(kNeedsCheckedInputs) && !check_inputs(node)) return false;
    if (is_overwritten && !require_apart(node)) return false;
    node.guards = {};
    Node& value = simplifier_.add(node);
    if (&value != &node) node.replacement = &value;
    return true;
  }

  // Whether the loop stores only into other arrays than the load's, for all that can be told, and always the same ones.
  bool may_be_apart(const Node& load) {
    if (load.access().alias != array_alias(load.access().type) || !preheader_.may_guess(Reason::kAliased)) return false;
    has_kept_element_ = true;
    return may_guess_at_aliases_ && std::ranges::all_of(writers_, [&](const Node* writer) {
             if (AliasSet::writes_anything(*writer)) return false;
             if (writer->alias() != load.access().alias) return true;
             const Node* array = current(writer->inputs[0]);
             return writer->is(Op::kStore) && !loop_.defines(*array) && array != load.inputs[0];
           });
  }

  bool require_apart(const Node& load) {
    return std::ranges::all_of(writers_, [&](const Node* writer) {
      return writer->alias() != load.access().alias ||
             require(load, {{Condition::kNotEqual}, load.inputs[0], current(writer->inputs[0])}, Reason::kAliased);
    });
  }

  bool require(const Node& node, Comparison comparison, Reason reason = Reason::kHoisted) {
    if (std::optional<bool> answer = simplifier_.decide(comparison)) return *answer;
    // A check that an iteration can skip is a bolder guess, whose failure must not keep the others in.
    bool is_skipped = !node.block->dominates(loop_.latch());
    return node.block->frequency >= tunables::hoisted_guard_runs * loop_.preheader().frequency &&
           preheader_.require(comparison, is_skipped && reason == Reason::kHoisted ? Reason::kHoistedBranch : reason);
  }

  // Says whether the node is safe in front of the loop, and adds the guard that this takes.
  bool check_inputs(const Node& node) {
    Node& first = node.input(0);
    if (node.is(Op::kDiv) || node.is(Op::kRem)) {
      Node& zero = simplifier_.graph().constant(node.type, 0);
      return node.is_floating() || require(node, {{Condition::kNotEqual}, node.inputs[1], &zero});
    }
    if (first.is(Op::kLoadClass) && node.is(Op::kLoad))
      return node.inputs.size() == 1 && node.access().offset < int{kVtableOffset};
    auto stays = [&](const Node* test) { return loop_.defines(*test) && is_test_of(*test, first); };
    if (first.type != Type::kRef || first.is_constant(0) || std::ranges::any_of(node.guards, stays)) return false;
    if (!node.is(Op::kLoad) || node.index() == nullptr) return true;
    if (!is_element_access(node)) return false;
    Node& length = simplifier_.add(Op::kArrayLength, Type::kInt, {&first});
    return require(node, {{Condition::kBelow}, node.index(), &length});
  }

  const Loop& loop_;
  Simplifier simplifier_;
  Preheader preheader_;
  AliasSet writes_;
  std::vector<const Node*> writers_;
  bool has_kept_element_ = false;
  bool may_guess_at_aliases_ = false;
};

}  // namespace

bool hoist_invariants(Graph& graph) {
  bool changed = false;
  for (auto loop = graph.loops.rbegin(); loop != graph.loops.rend(); ++loop) {
    // What has left its inner loops has yet to be named.
    if (changed && !loop->is_innermost) name_guards(graph, loop->blocks);
    changed |= Hoisting(graph, *loop).run();
  }
  if (changed) graph.apply_replacements();
  return changed;
}

}  // namespace demi::jit
