// The instructions that take more than a few lines. Each function pops the operands of the frame's current instruction,
// adds its nodes, and pushes its result or ends the path.
#pragma once

#include "jit/frontend/operations.h"

namespace demi::jit {

// parse_branches.cpp
void parse_branch(Operations& ops);
void parse_switch(Operations& ops);

// parse_fields.cpp
void parse_field(Operations& ops);
Access access_to(const Field& field);

// parse_arrays.cpp
void parse_array_load(Operations& ops);
void parse_array_store(Operations& ops);
void parse_new_array(Operations& ops);

// parse_objects.cpp
void parse_new(Operations& ops);
void parse_type_test(Operations& ops);
void parse_monitor(Operations& ops);

// calls.cpp
void parse_invoke(Operations& ops);

}  // namespace demi::jit
