#include "jit/positions.h"

#include "jit/backend/code.h"
#include "jit/backend/stubs.h"
#include "runtime/code/code_memory.h"

namespace demi::jit {
namespace {

const Code& whole(const CompiledCode& code) { return static_cast<const Code&>(code); }

const Position& position_at(const CompiledCode& code, uintptr_t address) {
  return entry_at<Position>(whole(code).positions, address - code.begin);
}

// Trampolines and inline caches leave the stack alone.
StackDepth depth_at(uintptr_t address) {
  if (const CompiledCode* code = code_at(address))
    return entry_at<StackDepth>(whole(*code).depths, address - code->begin);
  return address < kTrampolineCode.begin ? entry_at(stub_depths(), address - kInterpreterBridge) : StackDepth{};
}

}  // namespace

const uintptr_t* return_slot_at(uintptr_t address, uintptr_t stack_pointer, uintptr_t rbx) {
  StackDepth depth = depth_at(address);
  return at_address<const uintptr_t>((depth.is_from_rbx ? rbx : stack_pointer) + depth.words * sizeof(uintptr_t));
}

bool is_in_entry_stub(uintptr_t address) {
  static_assert(static_cast<int>(Stub::kRestore) == static_cast<int>(Stub::kEnter) + 1);
  auto next = static_cast<Stub>(static_cast<int>(Stub::kRestore) + 1);
  return Region{address_of(Stub::kEnter), address_of(next)}.contains(address);
}

uintptr_t address_to_blame(const CompiledCode& code, uintptr_t interrupted) {
  const Position& position = position_at(code, interrupted);
  return position.is_jump_target && code.begin + position.offset == interrupted ? interrupted : interrupted - 1;
}

uint32_t compilation_of(const CompiledCode& code) { return whole(code).compilation; }

std::string_view tier_of(const CompiledCode& code) { return name_of(whole(code).tier); }

const Origin& origin_at(const CompiledCode& code, uintptr_t address) { return position_at(code, address).origin; }

}  // namespace demi::jit
