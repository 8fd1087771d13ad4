#include "jit/passes/passes.h"

#include <algorithm>
#include <array>

#include "jit/ir/guards.h"
#include "jit/options.h"
#include "runtime/base/fatal.h"

namespace demi::jit {
namespace {

constexpr Forms kPlain = kScalar | kExplicit;
constexpr Pass kSimplify{"simplify", simplify, Pass::kCleanUp, kExplicit};
constexpr Pass kLoads{"loads", eliminate_loads, Pass::kOptional, kExplicit};
constexpr Pass kThreading{"threading", thread_jumps, Pass::kOptional, kPlain};

constexpr std::array kPasses{
    kSimplify,
    kThreading,
    kLoads,
    kSimplify,
    Pass{"peeling", peel_loops, Pass::kOptional, kPlain},
    Pass{"escape", replace_objects, Pass::kOptional, kPlain},
    Pass{"boxes", expand_boxes, Pass::kRequired, kPlain},
    // What the fields of dissolved objects held may decide more tests.
    kThreading,
    Pass{"hoisting", hoist_invariants, Pass::kOptional, kPlain | kBranching | kGuarded},
    kSimplify,
    Pass{"unswitching", unswitch_loops, Pass::kOptional, kPlain | kBranching},
    kLoads,
    kSimplify,
    Pass{"counters", find_counters, Pass::kOptional, kPlain},
    kSimplify,
    Pass{"ranges", eliminate_range_checks, Pass::kOptional, kPlain},
    kSimplify,
    Pass{"partitioning", partition_loops, Pass::kOptional, kPlain},
    Pass{"dead-code", remove_dead_code, Pass::kOptional, kExplicit},
    Pass{"skipping", skip_iterations, Pass::kOptional, kPlain},
    Pass{.name = "selects", .run = make_selects, .use = Pass::kOptional, .needs = kPlain, .spoils = kBranching},
    kSimplify,
    Pass{"promotion", promote_stores, Pass::kOptional, kPlain},
    Pass{"jamming", jam_loops, Pass::kOptional, kPlain},
    Pass{.name = "vectors", .run = vectorize_loops, .use = Pass::kOptional, .needs = kPlain, .spoils = kScalar},
    Pass{"carrying", carry_values, Pass::kOptional, kExplicit},
    Pass{"unrolling", unroll_loops, Pass::kOptional, kExplicit},
    kSimplify,
    Pass{kLocksPass, coarsen_locks, Pass::kOptional, kExplicit},
    kLoads,
    Pass{"splitting", split_merges, Pass::kOptional, kExplicit},
    kSimplify,
    Pass{"exit-states", narrow_exit_states, Pass::kOptional, kExplicit},
    Pass{.name = "lower",
         .run = lower,
         .use = Pass::kRequired,
         .needs = kExplicit,
         .spoils = kExplicit,
         .gives = kLowered},
    Pass{"deferring", defer_arithmetic, Pass::kOptional, kLowered},
    Pass{"constants", keep_loop_constants, Pass::kOptional, kLowered},
    Pass{"fusing", fuse_instructions, Pass::kOptional, kLowered},
};

// Whichever of the optional passes run.
constexpr bool is_in_order() {
  Forms sure = kAsBuilt;
  for (const Pass& pass : kPasses) {
    if ((pass.needs & ~(sure | kGuarded)) != 0) return false;
    sure = pass.use == Pass::kRequired ? pass.leaves(sure) : sure & pass.leaves(sure);
  }
  return (sure & kLowered) != 0;
}
static_assert(is_in_order(), "a pass needs a form that an earlier one spoils, or that none is sure to give");

struct FormRule {
  Form form;
  std::string_view name;
  bool (*is_broken_by)(const Node&);
};

constexpr std::array kRules{
    FormRule{kScalar, "scalar", [](const Node& node) { return node.is_vector(); }},
    FormRule{kBranching, "branching", [](const Node& node) { return node.is(Op::kSelect) && node.type == Type::kRef; }},
    FormRule{kExplicit, "explicit",
             [](const Node& node) { return node.state != nullptr && !node.has(kExits | kSafepoint); }},
    FormRule{kLowered, "lowered", [](const Node& node) { return node.is(Op::kCheckpoint); }},
};

}  // namespace

std::span<const Pass> pipeline() { return kPasses; }

bool run_pass(const Pass& pass, Graph& graph, Forms& forms) {
  DEMI_CHECK((pass.needs & ~(forms | kGuarded)) == 0);
  if ((pass.needs & kGuarded) != 0) name_guards(graph, graph.blocks);
  forms = pass.leaves(forms);
  return pass.run(graph);
}

std::string check_graph(Graph& graph, Forms forms) {
  if (std::string problem = verify(graph); !problem.empty()) return problem;
  for (const FormRule& rule : kRules) {
    for (const Block* block : graph.blocks) {
      auto found = std::ranges::find_if(block->nodes, [&](const Node* node) { return rule.is_broken_by(*node); });
      if ((forms & rule.form) == 0 || found == block->nodes.end()) continue;
      return "v" + std::to_string((*found)->id) + " cannot be in a " + std::string(rule.name) + " graph";
    }
  }
  name_guards(graph, graph.blocks);
  return {};
}

}  // namespace demi::jit
