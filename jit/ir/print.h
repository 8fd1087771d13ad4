// Single lines of a graph's text, in a brief form: without guards, and without the states of a node's callers.
#pragma once

#include <cstdint>
#include <string>

#include "jit/ir/graph.h"

namespace demi::jit {

// With its newline.
void append_line(std::string& text, const Block& block);
void append_line(std::string& text, const Node& node);

// It changes when the line does, and costs a fraction of writing that.
uint64_t hash_of_line(const Block& block);
uint64_t hash_of_line(const Node& node);

}  // namespace demi::jit
