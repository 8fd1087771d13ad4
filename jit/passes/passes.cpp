#include "jit/passes/passes.h"

#include <array>

namespace demi::jit {

std::span<const Pass> pipeline() {
  constexpr Pass kSimplify{"simplify", simplify, Pass::kCleanUp};
  constexpr Pass kLoads{"loads", eliminate_loads, Pass::kOptional};
  static constexpr std::array kPasses{
      kSimplify,
      Pass{"threading", thread_jumps, Pass::kOptional},
      kLoads,
      kSimplify,
      Pass{"peeling", peel_loops, Pass::kOptional},
      Pass{"escape", replace_objects, Pass::kOptional},
      // What the fields of dissolved objects held may decide more tests.
      Pass{"threading", thread_jumps, Pass::kOptional},
      Pass{"hoisting", hoist_invariants, Pass::kOptional},
      kSimplify,
      kLoads,
      kSimplify,
      Pass{"ranges", eliminate_range_checks, Pass::kOptional},
      kSimplify,
      Pass{"dead-code", remove_dead_code, Pass::kOptional},
      Pass{"selects", make_selects, Pass::kOptional},
      kSimplify,
      Pass{"vectors", vectorize_loops, Pass::kOptional},
      Pass{"unrolling", unroll_loops, Pass::kOptional},
      kSimplify,
      kLoads,
      Pass{"splitting", split_merges, Pass::kOptional},
      kSimplify,
      Pass{"lower", lower, Pass::kRequired},
  };
  return kPasses;
}

}  // namespace demi::jit
