// Measuring in fresh processes, and saying what the measurements allow.
#pragma once

#include <functional>

#include "tools/lab/commands.h"

namespace demi::lab {

// Calls `visit(cell, round)` for each cell that is still ok, in a new seeded order each round, and shows progress.
// Round zero is for what is not timed. After Ctrl-C it forgets the visit under way, and marks the experiment
// incomplete. Last, it fills in each cell's median and interval.
void run_rounds(Experiment& experiment, const std::vector<Measurement*>& cells,
                const std::function<void(size_t cell, int round)>& visit);

// The same on an experiment's own cells. Those that Ctrl-C left without a sample are dropped.
template <typename Kind, typename Visit>
void run_experiment(Kind& experiment, Visit visit) {
  std::vector<Measurement*> cells;
  for (Measurement& cell : experiment.cells) cells.push_back(&cell);
  run_rounds(experiment, cells, [&](size_t cell, int round) { visit(experiment.cells[cell], round); });
  std::erase_if(experiment.cells, [](const Measurement& cell) { return cell.is_ok() && cell.samples.empty(); });
}

// Throws std::runtime_error with demi's complaint if it refuses one of these lists of flags.
void require_valid_flags(const std::vector<Words>& configurations);

void mark_failed(Measurement& cell, const std::string& status, const std::string& problem);
// Marks the cell as hung or crashed unless the process ended with status zero, and says whether it did.
bool check_outcome(Measurement& cell, const host::Outcome& outcome);

// Sets the median, and the narrowest range of samples that holds the true median with 95% confidence whatever their
// distribution. With fewer than nine samples that is all of them, and with fewer than six the confidence is lower.
void summarize(Measurement& cell);

enum class Verdict { kFaster, kSlower, kIndistinct };
// Of the first against the second. Both have samples.
Verdict judge(const Measurement& first, const Measurement& second);

}  // namespace demi::lab
