// Reading and changing machine code that exists, and the threads that run it.
#pragma once

#include <cstdint>

#include "runtime/records/member.h"

namespace demi::jit {

// A call with a 32-bit displacement.
inline constexpr uint8_t kCallOpcode = 0xe8;
inline constexpr uint32_t kCallLength = 5;
// No thread may be running the bytes that it overwrites.
void write_call(CodeAddress address, CodeAddress target);

// At one of Code::embedded_references. They are in emit_references.cpp.
Ref read_embedded_reference(CodeAddress address);
void write_embedded_reference(CodeAddress address, Ref reference);

// For a signal handler, with its ucontext_t. The site of a faulting instruction is one byte into it.
uintptr_t site_of_fault(void* context);
// The thread goes on as if it had called `target` from that site.
void call_from_fault(void* context, CodeAddress target);

}  // namespace demi::jit
