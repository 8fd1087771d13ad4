// The events of a report of the VM's.
#pragma once

#include <vector>

#include "tools/lab/views/tables.h"

namespace demi::lab {

// A compile, a deoptimization or an invalidation.
inline bool is_about_code(const report::Decision& event) {
  return event.kind == "compiled" || event.kind == "deoptimized" || event.kind == "invalidated";
}

std::vector<Table> event_tables(const std::vector<report::Decision>& events);

}  // namespace demi::lab
