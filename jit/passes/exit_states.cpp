// A guard's state is used only if the guard fails, and then the outcome of its test is known. Where the state holds
// that outcome, as the operand of the branch that the interpreter will repeat, a constant takes its place. After: the
// nodes that computed it may be dead. Such a state suits no other node, so only lowering may follow.
#include "jit/ir/simplifier.h"
#include "jit/passes/editing.h"
#include "jit/passes/passes.h"

namespace demi::jit {
namespace {

bool is_same(const Test& first, const Test& second, const Node& operand) {
  bool has_special = first.is_instance_test() || operand.is_floating();
  return first.condition == second.condition && (!has_special || first.if_special == second.if_special);
}

// What stands for the value once the guard has failed.
Node* value_on_failure(Graph& graph, const Node& guard, Node* value) {
  bool is_outcome = value->is(Op::kSelect) || value->is(Op::kCompare);
  if (!is_outcome || value->inputs[0] != guard.inputs[0] || value->inputs[1] != guard.inputs[1]) return value;
  if (value->is(Op::kSelect)) {
    if (is_same(value->test(), guard.test(), guard.input(0))) return value->inputs[3];
    return is_same(value->test().negated(), guard.test(), guard.input(0)) ? value->inputs[2] : value;
  }
  // Several results may fail. Any of them will do for the branch, but not for a variable.
  std::span<Node*> slots = guard.state->slots;
  size_t uses = 0;
  for_each_state_value(guard.state, [&](const Node& each) { uses += &each == value ? 1 : 0; });
  if (guard.as<Check>().reason != Reason::kUnreached || slots.empty() || slots.back() != value || uses != 1 ||
      guard.test().condition >= Condition::kBelow) {
    return value;
  }
  int result = -1;
  while (holds(guard.test().condition, result, 0)) ++result;
  return &graph.constant(result);
}

}  // namespace

bool narrow_exit_states(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (!node->is(Op::kGuard)) continue;
      FrameState* narrowed =
          map_state(graph, node->state, [&](Node* value) { return value_on_failure(graph, *node, value); });
      if (narrowed == node->state) continue;
      node->state = narrowed;
      changed = node->as<Check>().presumes_failure = true;
    }
  }
  return changed;
}

}  // namespace demi::jit
