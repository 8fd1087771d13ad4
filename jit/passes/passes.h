// The optimizing passes, and the order in which they run. Each is one file, and says whether it changed anything.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "jit/ir/graph.h"

namespace demi::jit {

bool simplify(Graph& graph);
bool remove_dead_code(Graph& graph);
bool thread_jumps(Graph& graph);
bool eliminate_loads(Graph& graph);
bool peel_loops(Graph& graph);
bool replace_objects(Graph& graph);
bool expand_boxes(Graph& graph);
bool coarsen_locks(Graph& graph);
bool hoist_invariants(Graph& graph);
bool find_counters(Graph& graph);
bool eliminate_range_checks(Graph& graph);
bool partition_loops(Graph& graph);
bool make_selects(Graph& graph);
bool promote_stores(Graph& graph);
bool jam_loops(Graph& graph);
bool vectorize_loops(Graph& graph);
bool carry_values(Graph& graph);
bool skip_iterations(Graph& graph);
bool unroll_loops(Graph& graph);
bool split_merges(Graph& graph);
bool narrow_exit_states(Graph& graph);
bool unswitch_loops(Graph& graph);
bool defer_arithmetic(Graph& graph);
bool lower(Graph& graph);
// The last step of lower().
void decode_references(Graph& graph);
bool keep_loop_constants(Graph& graph);
bool fuse_instructions(Graph& graph);

// What may be true of a graph, beyond what graph.h promises of all.
enum Form : uint8_t {
  // It has no vectors.
  kScalar = 1 << 0,
  // Only phis choose between references. A Select would hide which test each was checked by.
  kBranching = 1 << 1,
  // Every check is a node, and every index is whole.
  kExplicit = 1 << 2,
  // It has no Checkpoint, and is fit for the back end.
  kLowered = 1 << 3,
  // Each node names its guards. Any pass may spoil that, so run_pass() names them for one that needs it.
  kGuarded = 1 << 4,
};
using Forms = uint8_t;
inline constexpr Forms kAsBuilt = kScalar | kBranching | kExplicit;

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
  Forms needs;
  // It leaves the graph in the forms that it found, less those that it spoils and with those that it gives.
  Forms spoils = 0;
  Forms gives = 0;

  constexpr Forms leaves(Forms found) const { return (found & ~spoils) | gives; }
};

// In the order in which they run. A pass may come more than once.
std::span<const Pass> pipeline();

// Says whether it changed the graph, and updates `forms`, which must have what the pass needs.
bool run_pass(const Pass& pass, Graph& graph, Forms& forms);
// What verify() finds, or else which of the forms the graph is not in; or nothing. It then names the guards afresh, so
// that the next pass is held to them.
std::string check_graph(Graph& graph, Forms forms);

}  // namespace demi::jit
