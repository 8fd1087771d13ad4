// What a thread was doing when it was interrupted, in the form that a signal handler can make.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/code/code_memory.h"

namespace demi::sampler {

// One frame of the machine, which may stand for several inlined methods.
struct Spot {
  // Of an instruction in compiled code, or of the record of an interpreted or a native method.
  uint32_t address;
  // The number of the compilation, or the bci.
  uint32_t detail;

  bool is_compiled() const { return kMethodCode.contains(address); }
};

// Java's work is that of the interpreter, of compiled code, and of the stubs and kernels that compiled code calls.
enum class Work : uint8_t { kJava, kCollecting, kCompiling, kOther };
enum class Extent : uint8_t { kWhole, kTruncated, kUnknown };

struct Sample {
  // Ends with a zero.
  std::array<char, 64> thread{};
  // The instruction, if it is in a stub or a C function.
  uintptr_t leaf = 0;
  // The intervals that it stands for.
  uint32_t count = 0;
  // How many spots there are. The innermost comes first.
  uint16_t depth = 0;
  Extent extent = Extent::kWhole;
  Work work = Work::kOther;
};

}  // namespace demi::sampler
