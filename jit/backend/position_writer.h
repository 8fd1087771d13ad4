// Fills Code::positions as the instructions are emitted.
#pragma once

#include <unordered_map>

#include "jit/backend/code.h"
#include "jit/ir/graph.h"

namespace demi::jit {

class PositionWriter {
 public:
  explicit PositionWriter(Code& code) : code_(code) {}

  // The instructions from `offset` on come from there.
  void add(uint32_t offset, const Origin& origin, bool is_jump_target);
  // Passes make nodes that come from no bytecode, and whole blocks of them. Those count with their neighbours.
  static Origin first_origin(const Block& block);

 private:
  const Origin* keep(const Origin* call);

  Code& code_;
  // From the graph's inlined calls to the code's copies.
  std::unordered_map<const Origin*, const Origin*> kept_;
};

}  // namespace demi::jit
