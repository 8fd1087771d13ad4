// The optimizing passes. Each is one file, and says whether it changed anything; see graph.h for what holds between
// them.
#pragma once

#include <span>
#include <string_view>

#include "jit/ir/graph.h"

namespace demi::jit {

bool simplify(Graph& graph);
bool remove_dead_code(Graph& graph);
bool thread_jumps(Graph& graph);
bool eliminate_loads(Graph& graph);
bool peel_loops(Graph& graph);
bool replace_objects(Graph& graph);
bool hoist_invariants(Graph& graph);
bool eliminate_range_checks(Graph& graph);
bool make_selects(Graph& graph);
bool vectorize_loops(Graph& graph);
bool unroll_loops(Graph& graph);
bool split_merges(Graph& graph);
bool lower(Graph& graph);

struct Pass {
  std::string_view name;
  bool (*run)(Graph&);
  enum Use : uint8_t {
    // In the full tier, unless --disable-pass names it.
    kOptional,
    // Likewise, but only if a pass has changed the graph since this one last ran.
    kCleanUp,
    // In both tiers.
    kRequired,
  } use;
};

// In the order in which they run. A pass may come more than once.
std::span<const Pass> pipeline();

}  // namespace demi::jit
