// One compilation: what graph building is given, and what it hands on.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "jit/dispatch/belongings.h"
#include "jit/dispatch/hierarchy.h"
#include "jit/frontend/premises.h"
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
  Premises premises{};
  // Why the method cannot be compiled.
  std::string refusal{};
  // Under --count-sites a method is first compiled without the counts, silently, to learn the sizes that policies go
  // by. The rehearsal notes each answer of plain_graph_size(), and the compile that follows takes them in turn.
  bool is_rehearsal = false;
  std::deque<uint32_t> rehearsed_sizes{};

  bool is_full() const { return request.tier == Tier::kFull; }
  uint32_t plain_graph_size() {
    if (is_rehearsal) return rehearsed_sizes.emplace_back(graph.node_count());
    if (rehearsed_sizes.empty()) return graph.node_count();
    uint32_t size = rehearsed_sizes.front();
    rehearsed_sizes.pop_front();
    return size;
  }
};

// Why no compile could take the method, or nothing. It has bytecode.
std::string obstacle_to_compiling(Method& method);

// Fills compilation.graph, or else sets compilation.refusal.
void build_graph(Compilation& compilation);

}  // namespace demi::jit
