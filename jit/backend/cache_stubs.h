// The machine code of an inline cache.
#pragma once

#include <vector>

#include "jit/dispatch/strategy.h"

namespace demi::jit {

struct CacheCode {
  // Zero if there was no room.
  CodeAddress address;
  uint32_t size;
  // For each class, the displacement of the jump that is still to be linked to its method.
  std::vector<CodeAddress> jumps;
};

CacheCode emit_cache_stub(const CacheContents& contents, const CallTarget& target);

}  // namespace demi::jit
