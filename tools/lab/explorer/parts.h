// The parts of a page, each packed as Exploration::parts says.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/lab/explorer/run_index.h"

namespace demi::lab {

std::string pack(std::string_view json);

std::string pack_source(const std::vector<std::string>& lines);
std::string pack_bytecode(const RunIndex& index, const std::vector<int>& methods);
std::string pack_code(const RunIndex& index, const CompilationDetails& compilation);
std::string pack_graphs(const CompilationDetails& compilation);

}  // namespace demi::lab
