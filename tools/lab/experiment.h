// Measuring in fresh processes, and saying what the measurements allow.
#pragma once

#include <functional>

#include "tools/lab/commands.h"

namespace demi::lab {

// Cells, by their indexes, that are held against each other: against the first if it is a baseline, or else against
// whichever turns out fastest.
struct Group {
  std::vector<size_t> cells;
  bool has_baseline = false;
};
Group all_of(size_t cells);

// For run_experiment. The last cell is the control, a copy of the cell that `experiment.control.cell` names.
void run_rounds(Experiment& experiment, const ExperimentOptions& options, const std::vector<Group>& groups,
                const std::vector<Measurement*>& cells, const std::function<void(size_t cell, int round)>& visit);

// Calls `visit(cell, round)` for each cell that has not failed, in a new seeded order each round, until the options are
// met. Round zero is for what is not timed; in each other round, `visit` adds one positive sample or marks the cell as
// failed. It is also called on the control, which is a copy of the first group's first cell. Fills in each cell's
// median and interval, and all of the experiment but its findings.
template <typename Kind, typename Visit>
void run_experiment(Kind& experiment, const ExperimentOptions& options, const std::vector<Group>& groups, Visit visit) {
  experiment.control.cell = experiment.control.against = groups.empty() ? 0 : groups[0].cells.at(0);
  auto control = experiment.cells.at(experiment.control.cell);
  std::vector<Measurement*> cells;
  for (Measurement& cell : experiment.cells) cells.push_back(&cell);
  cells.push_back(&control);
  run_rounds(experiment, options, groups, cells, [&](size_t cell, int round) {
    visit(cell < experiment.cells.size() ? experiment.cells[cell] : control, round);
  });
  // Only an interrupt in the first round leaves such cells, and then there are no contrasts whose indexes would change.
  std::erase_if(experiment.cells, [](const Measurement& cell) { return !cell.has_failed() && cell.samples.empty(); });
}

// "1.52 (1.47 to 1.58)"
std::string ratio_text(const Contrast& contrast);
// A sentence that gives the size of the difference, or says how large a one could have been missed.
std::string finding(const Contrast& contrast, const std::string& name, const std::string& rival_name);

// Throws std::runtime_error with demi's complaint if it refuses one of these lists of flags.
void require_valid_flags(const std::vector<Words>& configurations);

void mark_failed(Measurement& cell, const std::string& status, const std::string& problem);
// Marks the cell as hung or crashed unless the process ended with status zero, and says whether it did.
bool check_outcome(Measurement& cell, const host::Outcome& outcome);

}  // namespace demi::lab
