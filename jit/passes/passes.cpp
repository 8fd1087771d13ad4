#include "jit/passes/passes.h"

#include <array>

namespace demi::jit {

std::span<const Pass> pipeline() {
  static constexpr std::array kPasses{
      Pass{"simplify", simplify, Pass::kCleanUp},
      Pass{"lower", lower, Pass::kRequired},
  };
  return kPasses;
}

}  // namespace demi::jit
