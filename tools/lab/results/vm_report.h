// A report of the VM's that comes from a user's file.
#pragma once

#include <string>

#include "tools/report/schema.h"

namespace demi::lab {

// Throws std::runtime_error if it is damaged, or has another format.
report::Report parse_saved_report(const std::string& text);

}  // namespace demi::lab
