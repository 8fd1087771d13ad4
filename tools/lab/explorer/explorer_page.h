// The explorer's page: the files in page/, which the build joins, around a packed result.
#pragma once

#include <string>

#include "tools/lab/results/results.h"

namespace demi::lab {

// The result's body is an Exploration.
std::string explorer_page(const Result& result);

}  // namespace demi::lab
