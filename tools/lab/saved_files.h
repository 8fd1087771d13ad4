// What demi-lab report reads: the lab's saved results, and the VM's own reports.
#pragma once

#include <vector>

#include "tools/lab/views/page.h"

namespace demi::lab {

struct SavedFiles {
  std::vector<NamedResult> results;
  // One for each report.
  std::vector<NamedEvents> logs;
};

// Throws std::runtime_error, which names the file, if one is neither.
SavedFiles open_files(const Words& files, const Words& source_path);

}  // namespace demi::lab
