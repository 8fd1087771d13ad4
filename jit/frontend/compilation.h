// One compilation: what graph building is given, and what it hands on.
#pragma once

#include <string>
#include <vector>

#include "jit/dispatch/belongings.h"
#include "jit/dispatch/hierarchy.h"
#include "jit/ir/graph.h"
#include "jit/request.h"
#include "runtime/threads/thread.h"

namespace demi::jit {

struct Compilation {
  // Running while the graph is built and the code installed, and blocked in between.
  Thread& thread;
  const Options& options;
  const Request& request;
  uint32_t id;
  // The bytes of a method's fully optimized code that are in line, or zero if it has none.
  uint32_t (*optimized_size_of)(const Method&);
  Graph graph{};
  std::vector<Assumption> assumptions{};
  Belongings belongings{};
  // Why the method cannot be compiled.
  std::string refusal{};

  bool is_full() const { return request.tier == Tier::kFull; }
};

// Why no compile could take the method, or nothing. It has bytecode.
std::string obstacle_to_compiling(Method& method);

// Fills compilation.graph, or else sets compilation.refusal.
void build_graph(Compilation& compilation);

}  // namespace demi::jit
