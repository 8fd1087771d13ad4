// The order of an experiment's processes, Ctrl-C, and the statistics.
#include "tools/lab/experiment.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <numeric>
#include <random>
#include <set>

namespace demi::lab {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = 1; };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

// A terminal gets one line that changes; a file gets a line now and then.
class Progress {
 public:
  explicit Progress(size_t total) : total_(total) {}
  ~Progress() {
    if (is_terminal_) fmt::print(stderr, "\r\033[K");
  }

  void step() {
    ++done_;
    time_t now = time(nullptr);
    if (!is_terminal_ && now - shown_ < 5) return;
    shown_ = now;
    fmt::print(stderr, "{} of {} runs, about {} s left{}", done_, total_, (now - start_) * (total_ - done_) / done_,
               is_terminal_ ? "\033[K\r" : "\n");
  }

 private:
  size_t total_;
  size_t done_ = 0;
  time_t start_ = time(nullptr);
  time_t shown_ = start_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

// How many samples at each end may be left out: the chance that at most that many lie below the median is 2.5% or less.
size_t samples_outside_interval(size_t count) {
  auto n = static_cast<double>(count);
  auto chance_of = [&](double k) {
    return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) - n * M_LN2);
  };
  size_t outside = 0;
  for (double chance = chance_of(0); (chance += chance_of(static_cast<double>(outside + 1))) <= 0.025;) ++outside;
  return outside;
}

}  // namespace

void run_rounds(Experiment& experiment, const std::vector<Measurement*>& cells,
                const std::function<void(size_t cell, int round)>& visit) {
  catch_interrupts();
  std::mt19937_64 random(experiment.seed);
  std::vector<size_t> order(cells.size());
  std::iota(order.begin(), order.end(), 0);
  Progress progress(cells.size() * (experiment.processes + 1));
  // Each cell's untimed run goes with its first sample, so that an early Ctrl-C has something to keep.
  for (int round = 1; round <= experiment.processes; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (size_t index : order) {
      Measurement before = *cells[index];
      for (int step = round == 1 ? 0 : round; step <= round && interrupted == 0; ++step) {
        if (cells[index]->is_ok()) visit(index, step);
        progress.step();
      }
      if (interrupted != 0) *cells[index] = before;
    }
  }
  experiment.complete = interrupted == 0;
  for (Measurement* cell : cells) summarize(*cell);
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
  return cell.is_ok();
}

void summarize(Measurement& cell) {
  if (!cell.is_ok() || cell.samples.empty()) return;
  std::vector<double> sorted = cell.samples;
  std::ranges::sort(sorted);
  size_t last = sorted.size() - 1, outside = samples_outside_interval(sorted.size());
  cell.median = (sorted[last / 2] + sorted[(last + 1) / 2]) / 2;
  cell.low = sorted[outside];
  cell.high = sorted[last - outside];
}

Verdict judge(const Measurement& first, const Measurement& second) {
  // One sample gives no interval.
  if (first.samples.size() < 2 || second.samples.size() < 2) return Verdict::kIndistinct;
  return first.high < second.low ? Verdict::kFaster : first.low > second.high ? Verdict::kSlower : Verdict::kIndistinct;
}

}  // namespace demi::lab
