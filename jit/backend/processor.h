// What this processor has beyond SSE2. Each feature is asked for by itself: a hypervisor may hide any of them.
#pragma once

namespace demi::jit {

struct Processor {
  bool has_sse41;
  bool has_popcnt;
  bool has_lzcnt;
  // tzcnt
  bool has_bmi1;
  // Shifts by any register.
  bool has_bmi2;
  // Floating-point instructions with three operands.
  bool has_avx;
  bool has_avx2;
  bool has_fma;
  bool has_sha;
};

const Processor& processor();

}  // namespace demi::jit
