// What this processor has beyond SSE2.
#pragma once

namespace demi::jit {

struct Processor {
  bool has_sse41;
  // popcnt, lzcnt, tzcnt, shifts by any register, FMA and AVX2 came together, so one flag stands for them all.
  bool has_avx2;
  bool has_sha;
};

const Processor& processor();

}  // namespace demi::jit
