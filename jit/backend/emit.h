// Turns a graph with allocated registers into machine code.
#pragma once

#include <memory>
#include <vector>

#include "jit/backend/allocation.h"
#include "jit/backend/code.h"
#include "jit/backend/mention.h"

namespace demi::jit {

// The code is in memory, but nothing leads to it, and its direct calls and its references are still blank.
struct Emitted {
  std::unique_ptr<Code> code = std::make_unique<Code>();
  // Handles, parallel to Code::embedded_references and Code::reference_constants.
  std::vector<Ref*> embedded_references;
  std::vector<Ref*> reference_constants;
  std::vector<Mention> mentions;
};

// `emitted.code` has its method, tier and loop. Returns false if the code cache is full.
bool emit_code(const Graph& graph, const Liveness& liveness, const Allocation& allocation, const Options& options,
               Emitted& emitted);

}  // namespace demi::jit
