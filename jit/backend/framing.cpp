// Decides where the frame exists. It is built only on the way to a block that calls, or that touches a slot or a
// register that must be saved, so an early return, or a method whose calls are all cold, runs without one.
//
// After: all edges out of a block with a frame and several successors keep that frame. Only a Goto takes one down.
#include <algorithm>

#include "jit/backend/allocation.h"
#include "jit/backend/constraints.h"

namespace demi::jit {
namespace {

struct Needs {
  RegisterSet registers = 0;
  bool uses_stack = false;

  void add(const Operand& operand) {
    registers |= set_of(operand.reg);
    uses_stack |= !operand.in_register() && !operand.is_constant();
  }
  void add(std::span<const Move> moves) {
    for (const Move& move : moves) {
      add(move.to);
      add(move.from);
    }
  }
};

Needs needs_of(const Block& block, const Liveness& liveness, const Allocation& allocation) {
  const BlockPlan& plan = allocation.blocks[block.id];
  Needs needs;
  auto hold = [&](const Node& value) {
    needs.registers |= set_of(plan.entry.find(value));
    needs.uses_stack |= allocation.is_in_slot(value, plan.entry);
  };
  liveness.live_in(block).for_each([&](size_t index) { hold(liveness.value_at(index)); });
  for (const Node* phi : block.phis) hold(*phi);
  for (const Step& step : plan.steps) {
    needs.add(step.moves);
    needs.registers |= set_of(step.result) | (is_call(*step.node) ? 0 : clobbers(*step.node));
    needs.uses_stack |= is_call(*step.node) || allocation.homes[step.node->id].is_always_stored;
  }
  needs.add(plan.edge_moves);
  return needs;
}

}  // namespace

void place_frame(const Graph& graph, const Liveness& liveness, Allocation& allocation) {
  auto has_frame = [&](const Block* block) -> bool& { return allocation.blocks[block->id].has_frame; };
  for (const Block* block : graph.blocks) {
    Needs needs = needs_of(*block, liveness, allocation);
    allocation.saved |= needs.registers & kSurviving;
    has_frame(block) = needs.uses_stack || (needs.registers & kSurviving) != 0;
  }
  // A loop's usual blocks must not build it again and again.
  for (const Loop& loop : graph.loops) {
    has_frame(&loop.preheader()) |= std::ranges::any_of(loop.blocks, [&](const Block* block) {
      return has_frame(block) && liveness.is_cold(*block) == liveness.is_cold(*loop.header);
    });
  }
  for (const Block* block : graph.blocks) {
    has_frame(block) |= std::ranges::any_of(block->predecessors, [&](const Block* before) {
      return has_frame(before) && (liveness.is_cold(*block) || !liveness.is_cold(*before));
    });
  }
}

}  // namespace demi::jit
