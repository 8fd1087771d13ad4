// What flags ask to be done at the first OutOfMemoryError that the VM throws for the heap or for class records.
#pragma once

#include <string>
#include <vector>

namespace demi {

struct OutOfMemoryActions {
  // For the shell, which runs each part between semicolons. "%p" stands for the process's id.
  std::vector<std::string> commands;
  bool aborts = false;
  bool exits = false;
};

// `actions` lasts for ever.
void act_on_out_of_memory(const OutOfMemoryActions& actions);

}  // namespace demi
