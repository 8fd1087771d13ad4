// How the tools watch the compiler at work. They set these before start_jit(). None may change what is compiled.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jit/jit.h"

namespace demi::jit {

// A graph's text after each pass, as differences.
struct GraphHistory {
  struct Step {
    std::string_view pass;
    // Empty if the pass changed nothing. Else its lines make up the new text, in order:
    //   *START COUNT   so many lines of the text before, from that one on
    //   +ORIGIN TEXT   a new line, with the index of the bytecode that it came from, or -1
    std::string changes;
  };
  struct Place {
    // The index of the call at which the method is inlined, which comes earlier; or -1.
    int caller;
    const Method* method;
    int bci;
  };

  std::vector<Step> steps;
  std::vector<Place> origins;
};

// Whether the method's graph goes to standard error after each pass.
inline bool (*prints_graphs_of)(const Method& method) = nullptr;
// Called on the thread that compiles, once the passes have run.
inline void (*keep_history)(uint32_t compilation, const Method& method, Tier tier, GraphHistory history) = nullptr;
// Called under hierarchy_lock(), perhaps in a collection, as code is replaced or discarded. It needs keep_listings.
inline void (*keep_retired_code)(const CodeListing& listing) = nullptr;

}  // namespace demi::jit
