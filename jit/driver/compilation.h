// One run of the pipeline: bytecode to graph, passes, registers, machine code, installation.
#pragma once

#include <string>
#include <vector>

#include "jit/dispatch/belongings.h"
#include "jit/execution/code.h"
#include "jit/ir/graph.h"
#include "runtime/base/events.h"
#include "runtime/threads/thread.h"

namespace demi::jit {

struct Request {
  Method* method;
  Tier tier;
  // The offset at which the code is entered in mid-method.
  int loop_bci = kMethodEntry;
  std::string reason{};
};

struct Compilation {
  // Running while the graph is built and the code installed, and blocked in between.
  Thread& thread;
  const Options& options;
  const Request& request;
  uint32_t id;
  Graph graph{};
  std::vector<Assumption> assumptions{};
  Belongings belongings{};
  // Why the method cannot be compiled.
  std::string refusal{};

  bool is_full() const { return request.tier == Tier::kFull; }
};

enum class Verdict : uint8_t {
  kInstalled,
  // A class was linked meanwhile, or the code cache is full: another try may succeed.
  kNotNow,
  kNever,
};

Verdict compile(Thread& thread, const Options& options, const Request& request);
// Of all compilations so far.
int64_t compilation_time_ns();

}  // namespace demi::jit
