// The order of an experiment's processes, and when to stop.
//
// The risk of reporting a difference that is not there is a fixed sum, which is shared out twice: among the looks that
// are taken at the samples as they grow, and at each look among all the comparisons that could be reported. By the
// union bound it then holds for the experiment as a whole, whenever it stops and whichever cell comes out fastest.
#include "tools/lab/experiment.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <set>

#include "tools/lab/statistics.h"

namespace demi::lab {
namespace {

constexpr double kRisk = 0.05;
// Each look spends this share of the risk that is left, and comes after this many times the rounds of the one before.
constexpr double kShareOfLook = 0.25, kGrowth = 1.5;
// With fewer, a median's interval has less than 95% confidence.
constexpr int kFewestRounds = 6;
// A figure that is less certain than this is not "ok".
constexpr double kNoisy = 0.25;

// A terminal gets one line that changes; a file gets a line now and then. Either may be gone, which is no error.
class Progress {
 public:
  ~Progress() {
    if (is_terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(int round, int rounds, double seconds_left) {
    time_t now = time(nullptr);
    if (!is_terminal_ && now - shown_ < 5) return;
    shown_ = now;
    std::fprintf(stderr, "round %d of %d, about %.0f s left%s", round, rounds, seconds_left,
                 is_terminal_ ? "\033[K\r" : "\n");
  }

 private:
  time_t shown_ = time(nullptr);
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

// The control's is one. To pick the fastest of a group is to have compared each of its pairs.
double comparisons_in(const std::vector<Group>& groups) {
  size_t count = 1;
  for (const Group& group : groups) {
    size_t others = group.cells.size() - 1;
    count += group.has_baseline ? others : others * (others + 1) / 2;
  }
  return static_cast<double>(count);
}

// How large a difference the interval leaves open, as a share.
double reach(const Contrast& contrast) {
  return contrast.low ? std::max(*contrast.high, 1 / *contrast.low) - 1 : INFINITY;
}

class Rounds {
 public:
  Rounds(Experiment& experiment, const ExperimentOptions& options, const std::vector<Group>& groups,
         const std::vector<Measurement*>& cells, const std::function<void(size_t, int)>& visit)
      : experiment_(experiment), options_(options), groups_(groups), cells_(cells), visit_(visit) {}

  void run() {
    double risk = kRisk / comparisons_in(groups_);
    if (options_.processes != 0) {
      experiment_.stopped =
          sample_until(options_.processes, options_.budget_seconds.value_or(INFINITY)) ? "count" : "budget";
      look(risk);
    } else {
      sample_until_clear(risk);
    }
    if (host::interrupted()) experiment_.stopped = "interrupt";
    experiment_.processes =
        options_.processes != 0 && experiment_.stopped != "budget" ? options_.processes : std::max(rounds_, 1);
    mark_noisy_cells();
    add_cautions();
  }

 private:
  void sample_until_clear(double risk_left) {
    int rounds = std::max(kFewestRounds, RankTest::fewest_samples(risk_left * kShareOfLook));
    // Only a budget that the user has set can cut the first look short.
    for (double budget = options_.budget_seconds.value_or(INFINITY);;) {
      int before = rounds_;
      bool is_reached = sample_until(rounds, budget);
      // To look again at the same samples risks nothing more.
      if (before > 0 && rounds_ > before) risk_left *= 1 - kShareOfLook;
      look(risk_left * kShareOfLook);
      experiment_.stopped = is_reached && is_clear() ? "clear" : "budget";
      if (!is_reached || is_clear() || rounds == kMostProcesses) return;
      rounds = std::min(kMostProcesses, static_cast<int>(std::ceil(rounds * kGrowth)));
      budget = options_.budget_seconds.value_or(kDefaultBudgetSeconds);
    }
  }

  // False if an interrupt came first, or another round would pass the budget.
  bool sample_until(int rounds, double budget_seconds) {
    for (; rounds_ < rounds; ++rounds_) {
      if (rounds_ > 0 && seconds() + (seconds() - untimed_seconds_) / rounds_ > budget_seconds) return false;
      std::vector<size_t> order = all_of(cells_.size()).cells;
      std::shuffle(order.begin(), order.end(), random_);
      for (double done = rounds_; size_t cell : order) {
        if (!sample(cell)) return false;
        done += 1 / static_cast<double>(order.size());
        progress_.show(rounds_ + 1, rounds,
                       std::max(0.0, std::min(seconds() * rounds / done, budget_seconds) - seconds()));
      }
    }
    return true;
  }

  // An interrupt undoes it. The untimed run goes with the first sample, so that an early one has something to keep.
  bool sample(size_t index) {
    Measurement &cell = *cells_[index], before = cell;
    try {
      if (rounds_ == 0) {
        double start = seconds();
        visit_(index, 0);
        untimed_seconds_ += seconds() - start;
      }
      if (!cell.has_failed()) visit_(index, rounds_ + 1);
    } catch (const std::exception&) {
      if (!host::interrupted()) throw;
    }
    if (host::interrupted()) cell = before;
    return !host::interrupted();
  }

  // Compares whole rounds only, so that both sides of a contrast have met the same moods of the machine.
  void look(double risk) {
    for (Measurement* cell : cells_) summarize(*cell);
    fewest_rounds_ = RankTest::fewest_samples(risk);
    experiment_.contrasts.clear();
    Control& control = experiment_.control = {{experiment_.control.cell, experiment_.control.against}};
    if (rounds_ == 0) return;
    RankTest test(rounds_, risk);
    for (Group group : groups_) {
      if (group.has_baseline && cells_[group.cells[0]]->has_failed()) continue;
      std::erase_if(group.cells, [&](size_t cell) { return cells_[cell]->has_failed(); });
      if (!group.has_baseline)
        std::ranges::stable_sort(group.cells, {}, [&](size_t cell) { return *cells_[cell]->median; });
      for (size_t i = 1; i < group.cells.size(); ++i) {
        Contrast& contrast = experiment_.contrasts.emplace_back(Contrast{group.cells[i], group.cells[0]});
        test.judge(cells_[contrast.cell]->samples, cells_[contrast.against]->samples, contrast);
      }
    }
    if (cells_.back()->has_failed() || cells_[control.cell]->has_failed()) return;
    control.samples = cells_.back()->samples;
    test.judge(control.samples, cells_[control.cell]->samples, control);
    if (!control.differs()) return;
    for (Contrast& contrast : experiment_.contrasts) contrast = {contrast.cell, contrast.against, contrast.ratio};
  }

  double precision() const { return options_.precision_percent / 100; }
  bool is_open(const Contrast& contrast) const { return !contrast.differs() && reach(contrast) > precision(); }
  ptrdiff_t open_contrasts() const {
    return std::ranges::count_if(experiment_.contrasts, [&](const Contrast& contrast) { return is_open(contrast); });
  }
  ptrdiff_t cells_beyond(double share) const {
    return std::count_if(cells_.begin(), cells_.end() - 1,
                         [&](const Measurement* cell) { return uncertainty(*cell) > share; });
  }
  bool is_clear() const {
    return !experiment_.control.differs() && open_contrasts() == 0 && cells_beyond(precision()) == 0;
  }

  void mark_noisy_cells() {
    for (Measurement* cell : cells_) {
      summarize(*cell);
      if (uncertainty(*cell) <= kNoisy) continue;
      cell->status = "noisy";
      cell->problem = fmt::format("its processes range from {:.4g} to {:.4g}", std::ranges::min(cell->samples),
                                  std::ranges::max(cell->samples));
    }
  }

  void add_cautions() {
    Words& cautions = experiment_.cautions;
    const char* cure = experiment_.stopped == "count"    ? "raise -n"
                       : experiment_.stopped == "budget" ? "raise --budget"
                                                         : "let it finish";
    if (experiment_.control.differs())
      cautions.emplace_back("The machine is too noisy: a cell differed from itself, so no difference is reported.");
    if (cells_.back()->has_failed() && !cells_[experiment_.control.cell]->has_failed())
      cautions.push_back("The control failed, though the cell that it repeats did not: " + cells_.back()->problem);
    bool is_too_few = rounds_ < fewest_rounds_;
    if (is_too_few && !experiment_.contrasts.empty()) {
      cautions.push_back(
          fmt::format("Too few processes: {} a cell cannot show a difference, however large. It takes {}; {}.", rounds_,
                      fewest_rounds_, cure));
    }
    Words doubts;
    if (ptrdiff_t count = cells_beyond(precision()))
      doubts.push_back(fmt::format("{} of {} figures", count, cells_.size() - 1));
    if (ptrdiff_t count = is_too_few ? 0 : open_contrasts())
      doubts.push_back(fmt::format("{} of {} comparisons", count, experiment_.contrasts.size()));
    if (doubts.empty()) return;
    cautions.push_back(fmt::format("The machine or the program is too noisy to settle {} within {:g}%.",
                                   fmt::join(doubts, " and "), options_.precision_percent));
    cautions.push_back(fmt::format("Stop other work, or {}.", cure));
  }

  double seconds() const { return options_.clock() - start_; }

  Experiment& experiment_;
  const ExperimentOptions& options_;
  const std::vector<Group>& groups_;
  const std::vector<Measurement*>& cells_;
  const std::function<void(size_t, int)>& visit_;
  std::mt19937_64 random_{options_.seed};
  double start_ = options_.clock();
  double untimed_seconds_ = 0;
  Progress progress_;
  // Those that every cell has finished, and those that the last look needed to show a difference.
  int rounds_ = 0, fewest_rounds_ = 0;
};

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Group all_of(size_t cells) {
  Group group{std::vector<size_t>(cells)};
  std::iota(group.cells.begin(), group.cells.end(), 0);
  return group;
}

void run_rounds(Experiment& experiment, const ExperimentOptions& options, const std::vector<Group>& groups,
                const std::vector<Measurement*>& cells, const std::function<void(size_t cell, int round)>& visit) {
  experiment.seed = options.seed;
  Rounds(experiment, options, groups, cells, visit).run();
}

std::string ratio_text(const Contrast& contrast) {
  if (!contrast.low) return "no interval";
  int decimals = contrast.ratio < 0.1 ? 3 : 2;
  return fmt::format("{1:.{0}f} ({2:.{0}f} to {3:.{0}f})", decimals, *contrast.ratio, *contrast.low, *contrast.high);
}

std::string finding(const Contrast& contrast, const std::string& name, const std::string& rival_name) {
  std::string ratio = ratio_text(contrast);
  size_t interval = ratio.find(" (");
  if (contrast.differs())
    return fmt::format("{} takes {} times as long as {}{}", name, ratio.substr(0, interval), rival_name,
                       ratio.substr(interval));
  return fmt::format("{} and {} cannot be told apart{}", name, rival_name,
                     contrast.low ? ": the ratio is " + ratio : "");
}

void require_valid_flags(const std::vector<Words>& configurations) {
  for (const Words& flags : std::set(configurations.begin(), configurations.end())) {
    host::Outcome outcome = host::run({Words{demi_path()} + flags + Words{"--version"}});
    if (outcome.status != 0) throw demi_failure(outcome);
  }
}

void mark_failed(Measurement& cell, const std::string& status, const std::string& problem) {
  cell.status = status;
  cell.problem = problem;
}

bool check_outcome(Measurement& cell, const host::Outcome& outcome) {
  if (outcome.timed_out()) {
    mark_failed(cell, "hung", "no end within --timeout");
  } else if (outcome.status != 0) {
    std::string how = outcome.signal != 0 ? strsignal(outcome.signal) : fmt::format("status {}", outcome.status);
    mark_failed(cell, "crashed",
                how + (outcome.err.empty() ? "" : ": " + outcome.err.substr(0, outcome.err.find('\n'))));
  }
  return !cell.has_failed();
}

}  // namespace demi::lab
