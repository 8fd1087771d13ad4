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

  Leaf() = default;
  explicit Leaf(unsigned number) { __cpuid_count(number, 0, eax, ebx, ecx, edx); }
};

bool kernel_saves_avx_registers(const Leaf& basic) {
  constexpr unsigned kXmmAndYmm = 0b110;
  if ((basic.ecx & bit_OSXSAVE) == 0) return false;
  unsigned saved = 0;
  asm volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  return (saved & kXmmAndYmm) == kXmmAndYmm;
}

// A hypervisor takes microseconds to answer each cpuid, and __builtin_cpu_supports asks a dozen times as a process
// starts.
Features detect() {
  constexpr unsigned kStructuredLeaf = 7;
  // Every x86-64 processor has the first two.
  const Leaf basic(1);
  const Leaf extended(0x80000001);
  const Leaf structured = Leaf(0).eax >= kStructuredLeaf ? Leaf(kStructuredLeaf) : Leaf();
  Features found = 0;
  auto note = [&](Features feature, unsigned word, unsigned bits) { found |= (word & bits) == bits ? feature : 0; };
  note(feature::kSse41, basic.ecx, bit_SSSE3 | bit_SSE4_1);
  note(feature::kSse42, basic.ecx, bit_SSE4_2);
  note(feature::kPopcnt, basic.ecx, bit_POPCNT);
  note(feature::kLzcnt, extended.ecx, bit_LZCNT);
  note(feature::kBmi1, structured.ebx, bit_BMI);
  note(feature::kBmi2, structured.ebx, bit_BMI2);
  note(feature::kAdx, structured.ebx, bit_ADX);
  note(feature::kAes, basic.ecx, bit_AES);
  note(feature::kCarryless, basic.ecx, bit_PCLMUL);
  note(feature::kSha, structured.ebx, bit_SHA);
  if (kernel_saves_avx_registers(basic)) note(feature::kAvx, basic.ecx, bit_AVX);
  if ((found & feature::kAvx) == 0) return found;
  note(feature::kFma, basic.ecx, bit_FMA);
  note(feature::kAvx2, structured.ebx, bit_AVX2);
  if ((found & feature::kAvx2) == 0) return found;
  note(feature::kWideAes, structured.ecx, bit_VAES);
  note(feature::kWideCarryless, structured.ecx, bit_VPCLMULQDQ);
  return found;
}

}  // namespace

bool processor_has(Features wanted) {
  if (wanted == 0) return true;
  static const Features kFound = std::getenv("DEMI_BASELINE_CPU") != nullptr ? 0 : detect();
  return (kFound & wanted) == wanted;
}

}  // namespace demi
