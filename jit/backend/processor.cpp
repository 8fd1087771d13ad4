#include "jit/backend/processor.h"

#include <asmjit/core.h>

#include <cstdlib>

#include "jit/ir/target.h"

namespace demi::jit {
namespace {

// asmjit reports the AVX family only if the kernel saves its registers.
Processor detect() {
  const asmjit::CpuFeatures::X86& has = asmjit::CpuInfo::host().features().x86();
  return {.has_sse41 = has.hasSSE4_1(),
          .has_popcnt = has.hasPOPCNT(),
          .has_lzcnt = has.hasLZCNT(),
          .has_bmi1 = has.hasBMI(),
          .has_bmi2 = has.hasBMI2(),
          .has_avx = has.hasAVX(),
          .has_avx2 = has.hasAVX() && has.hasAVX2(),
          .has_fma = has.hasAVX() && has.hasFMA(),
          .has_sha = has.hasSHA() && has.hasSSSE3() && has.hasSSE4_1()};
}

}  // namespace

const Processor& processor() {
  // DEMI_BASELINE_CPU hides every feature, so that tests reach the code that needs only SSE2.
  static const Processor found = std::getenv("DEMI_BASELINE_CPU") != nullptr ? Processor{} : detect();
  return found;
}

bool has_instruction(Op op) {
  switch (op) {
    case Op::kBitCount: return processor().has_popcnt;
    case Op::kLeadingZeros: return processor().has_lzcnt;
    case Op::kTrailingZeros: return processor().has_bmi1;
    case Op::kRound: return processor().has_sse41;
    case Op::kFloatMin: return processor().has_avx;
    case Op::kMulAdd: return processor().has_fma;
    default: return true;
  }
}

}  // namespace demi::jit
