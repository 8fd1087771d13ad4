// What each instruction requires of the types in a frame, and does to them (JVMS 4.10.1.9).
#pragma once

#include "vm/bytecode/instruction.h"
#include "vm/verifier/stack_maps.h"

namespace demi {

// Changes `state` to that after the instruction, or rejects it. Where control then goes is the caller's concern.
void apply_instruction(TypeSystem& types, const Method& method, const Instruction& instruction, TypeState& state);

}  // namespace demi
