// What any instruction of machine code is doing, and where its caller is. It needs Options::keep_positions.
#pragma once

#include <cstdint>
#include <string_view>

#include "jit/origin.h"
#include "runtime/code/compiled_code.h"

namespace demi::jit {

// These functions are safe in a signal handler.

// Where the return address is while a method or a stub is at `address`, with these values in rsp and rbx.
const uintptr_t* return_slot_at(uintptr_t address, uintptr_t stack_pointer, uintptr_t rbx);
// The stub through which the VM enters compiled code, and so the end of each run of compiled frames.
bool is_in_entry_stub(uintptr_t address);
// An interrupt lets the instruction that holds the processor up finish, and so reports the one after it. This gives
// an address in the one before, unless control may have jumped here.
uintptr_t address_to_blame(const CompiledCode& code, uintptr_t interrupted);
uint32_t compilation_of(const CompiledCode& code);
std::string_view tier_of(const CompiledCode& code);
const Origin& origin_at(const CompiledCode& code, uintptr_t address);

// Called under hierarchy_lock(), with the world stopped.
inline void (*before_code_is_freed)() = nullptr;

}  // namespace demi::jit
