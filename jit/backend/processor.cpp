#include "jit/backend/processor.h"

#include <cstdlib>

namespace demi::jit {

const Processor& processor() {
  // DEMI_BASELINE_CPU lets the tests reach the code for older processors.
  static const Processor found = std::getenv("DEMI_BASELINE_CPU") != nullptr
                                     ? Processor{}
                                     : Processor{__builtin_cpu_supports("sse4.1") != 0,
                                                 __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")};
  return found;
}

}  // namespace demi::jit
