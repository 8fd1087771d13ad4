#include "jit/backend/patching.h"

#include <ucontext.h>

#include <cstring>

#include "runtime/code/code_memory.h"

namespace demi::jit {
namespace {

greg_t* registers_in(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

}  // namespace

void write_call(CodeAddress address, CodeAddress target) {
  uint32_t distance = target - (address + kCallLength);
  *writable_code(address) = kCallOpcode;
  std::memcpy(writable_code(address + 1), &distance, sizeof distance);
}

uintptr_t site_of_fault(void* context) { return registers_in(context)[REG_RIP] + 1; }

void call_from_fault(void* context, CodeAddress target) {
  greg_t* registers = registers_in(context);
  registers[REG_RSP] -= sizeof(uintptr_t);
  *at_address<uintptr_t>(registers[REG_RSP]) = site_of_fault(context);
  registers[REG_RIP] = target;
}

}  // namespace demi::jit
