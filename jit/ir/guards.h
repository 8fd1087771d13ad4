// Which tests make a node safe.
//
// A load is safe because its base is not null and is of the right class, and its index is in bounds. The test that
// showed this is often not the one that the bytecode asked for, which was dropped since an earlier one implied it, or
// one on each way into a merge. So a node names every test of its base, its index or its divisor from which control can
// come to it. Code that moves a node treats these as inputs, and verify() reports a node that has risen above one.
#pragma once

#include "jit/ir/graph.h"

namespace demi::jit {

// Sets Node::guards in a run of Graph::blocks, from the tests in that run. A node that is made or copied later has
// none, and a test that has left the graph has been proved needless.
void name_guards(Graph& graph, std::span<Block* const> blocks);

// Whether a test looks at the object, or at its class.
bool is_test_of(const Node& test, const Node& object);

}  // namespace demi::jit
