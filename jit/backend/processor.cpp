#include "jit/backend/processor.h"

#include <cpuid.h>

#include <cstdlib>

namespace demi::jit {
namespace {

// Clang 14's __builtin_cpu_supports() does not know it.
bool has_sha() {
  unsigned features = 0;
  unsigned other = 0;
  return __get_cpuid_count(7, 0, &other, &features, &other, &other) != 0 && (features & bit_SHA) != 0;
}

}  // namespace

const Processor& processor() {
  // DEMI_BASELINE_CPU lets the tests reach the code for older processors.
  static const Processor found =
      std::getenv("DEMI_BASELINE_CPU") != nullptr
          ? Processor{}
          : Processor{__builtin_cpu_supports("sse4.1") != 0,
                      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"),
                      has_sha()};
  return found;
}

}  // namespace demi::jit
