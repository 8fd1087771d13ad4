#include "runtime/base/processor.h"

#include <cpuid.h>

#include <cstdlib>

namespace demi {
namespace {

struct Leaf {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;

  // All zero if the processor has no such leaf.
  explicit Leaf(unsigned number) { __get_cpuid_count(number, 0, &eax, &ebx, &ecx, &edx); }
};

// __builtin_cpu_supports reports the AVX family only if the kernel saves its registers. The features that not every
// compiler has a name for are read from cpuid.
Features detect() {
  const Leaf structured(7);
  const Leaf extended(0x80000001);
  Features found = 0;
  auto note = [&](Features feature, bool is_there) { found |= is_there ? feature : 0; };
  note(feature::kSse41, __builtin_cpu_supports("ssse3") && __builtin_cpu_supports("sse4.1"));
  note(feature::kSse42, __builtin_cpu_supports("sse4.2"));
  note(feature::kPopcnt, __builtin_cpu_supports("popcnt"));
  note(feature::kLzcnt, (extended.ecx & bit_LZCNT) != 0);
  note(feature::kBmi1, __builtin_cpu_supports("bmi"));
  note(feature::kBmi2, __builtin_cpu_supports("bmi2"));
  note(feature::kAdx, (structured.ebx & bit_ADX) != 0);
  note(feature::kAes, __builtin_cpu_supports("aes"));
  note(feature::kCarryless, __builtin_cpu_supports("pclmul"));
  note(feature::kSha, (structured.ebx & bit_SHA) != 0);
  if (!__builtin_cpu_supports("avx")) return found;
  note(feature::kAvx, true);
  note(feature::kFma, __builtin_cpu_supports("fma"));
  if (!__builtin_cpu_supports("avx2")) return found;
  note(feature::kAvx2, true);
  note(feature::kWideAes, (structured.ecx & bit_VAES) != 0);
  note(feature::kWideCarryless, (structured.ecx & bit_VPCLMULQDQ) != 0);
  return found;
}

}  // namespace

bool processor_has(Features wanted) {
  if (wanted == 0) return true;
  static const Features kFound = std::getenv("DEMI_BASELINE_CPU") != nullptr ? 0 : detect();
  return (kFound & wanted) == wanted;
}

}  // namespace demi
