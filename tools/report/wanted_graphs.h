// Flags that ask for the graphs of a method by its name. None of them is met with silence.
#pragma once

#include <string>

#include "runtime/records/member.h"

namespace demi::report {

// Whether `name` is the method's own, or "Class.method".
bool names_method(const std::string& name, const Method& method);

// Call it before boot. The name must be among watch_places()'s.
void expect_graphs(const std::string& flag, const std::string& name);
// For each name without a graph, says why on standard error. Throws std::runtime_error if one matches nothing.
void explain_missing_graphs();

}  // namespace demi::report
