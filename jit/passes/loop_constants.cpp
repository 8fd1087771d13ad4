// Puts the constants that no instruction can hold into registers in front of a hot loop, which would otherwise load
// them at each use: arrays and objects that it accesses, wide longs, and floating values on the left of an operation.
// After: a Bitcast stands for each, which the simplifier would fold again.
#include <algorithm>
#include <utility>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

bool needs_register(const Node& user, size_t input) {
  const Node& value = user.input(input);
  if (!value.is_constant() || user.has(kUnique)) return false;
  if (value.type == Type::kRef) return input == 0 && is_access(user) && value.object() != nullptr;
  if (value.is_floating()) return input != 1 && !is_access(user);
  return !std::in_range<int32_t>(value.bits()) && !value.is_constant(UINT32_MAX);
}

bool keep_constants(Graph& graph, const Loop& loop) {
  std::vector<Node*> kept;
  for (const Block* block : loop.blocks) {
    if (block->frequency < tunables::hoisted_share * loop.latch().frequency) continue;
    for (Node* user : block->nodes) {
      for (size_t i = 0; i < user->inputs.size(); ++i) {
        if (!needs_register(*user, i)) continue;
        Node*& input = user->inputs[i];
        auto known = std::ranges::find(kept, input, [](const Node* each) { return each->inputs[0]; });
        if (known != kept.end()) {
          input = *known;
        } else if (kept.size() < tunables::loop_constants) {
          input = kept.emplace_back(&graph.new_node(Op::kBitcast, input->type, {input}));
          insert_at_end(loop.preheader(), *input);
        }
      }
    }
  }
  return !kept.empty();
}

}  // namespace

bool keep_loop_constants(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    if (trip_count(loop) >= tunables::unrolled_rounds && has_bounded_body(loop)) changed |= keep_constants(graph, loop);
  }
  return changed;
}

}  // namespace demi::jit
