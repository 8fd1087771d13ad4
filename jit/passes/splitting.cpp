// In a hot loop, copies a small merge for the rarer of two frequent paths, so that neither must jump back to the other.
// After: the copies are left for the simplify pass to fold.
#include "jit/passes/loops.h"
#include "jit/passes/merge_copier.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {

bool split_merges(Graph& graph) {
  MergeCopier copier(graph);
  return copier.sweep([&](Block& block) {
    if (!is_small_merge(block) || block.predecessors.size() != 2 || !block.last().is(Op::kIf) ||
        block.loop == nullptr || !block.loop->is_innermost || trip_count(*block.loop) < tunables::unrolled_rounds) {
      return false;
    }
    size_t rarer = block.predecessors[0]->frequency < block.predecessors[1]->frequency ? 0 : 1;
    if (block.predecessors[rarer]->frequency < tunables::split_share * block.loop->latch().frequency) return false;
    copier.redirect(block, rarer, copier.copy_with_exits(block));
    return true;
  });
}

}  // namespace demi::jit
