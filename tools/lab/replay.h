// The replay command: which dispatch suits a program, by the receivers that its hottest call sites really get.
#pragma once

#include "tools/lab/commands.h"

namespace demi::lab {

struct ReplayOptions {
  // A file that holds a recording. If there is none, the program is run.
  std::string from;
  size_t most_sites = 10;
  // Empty is all of them.
  Words strategies;
};
Replay replay(const ProgramOptions& program, const Launch& launch, const ReplayOptions& replay,
              const ExperimentOptions& options);

// Fills in the findings, the flags and the command that checks them, from the cells and their contrasts.
void advise(Replay& replay);

}  // namespace demi::lab
