// --journal: keeps each compilation's graphs and code, and the bytecode that they came from, within a limit.
#pragma once

#include <string>
#include <vector>

#include "jit/jit.h"
#include "tools/report/journal_schema.h"

namespace demi::report {

// The compilations of the methods that `kept` names stay whole, and do not count towards the limit.
void start_journal(size_t most_bytes, std::vector<std::string> kept);
void add_retired_code_to_journal(const jit::CodeListing& listing);
// Adds the code that is installed, and the methods that are loaded.
Journal finish_journal();

}  // namespace demi::report
