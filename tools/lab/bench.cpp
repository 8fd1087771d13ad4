// The bench command: the user's methods in steady state, under each combination of flags.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "tools/lab/sweep.h"

namespace demi::lab {
namespace {

constexpr const char* kHarnessSource =
#include "Harness.java.inc"
    ;
constexpr const char* kLoopWriterSource =
#include "LoopWriter.java.inc"
    ;
constexpr const char* kSteadyStateSource =
#include "SteadyState.java.inc"
    ;

// An empty method warms up at once.
constexpr double kFloorSeconds = 0.15;

// Runs Harness.java and LoopWriter.java, whose comments describe their arguments and their answers.
class Harness {
 public:
  Harness(const Program& program, unsigned timeout_seconds) : program_(program), timeout_seconds_(timeout_seconds) {}

  struct Run {
    host::Outcome outcome;
    // Empty if the process did not get so far.
    Words answer;
  };

  // A line for each.
  Words methods() const { return host::split(host::read_file(folder_ / "methods"), '\n'); }

  Run measure(const Variant& cell, const char* what, double least_seconds, double most_seconds) const {
    auto milliseconds = [](double seconds) { return fmt::format("{:.0f}", seconds * 1000); };
    std::string file = folder_ / "answer";
    std::remove(file.c_str());
    Words request{"-cp",
                  fmt::format("{}", fmt::join(loops_.class_path(), ":")),
                  "demilab.Harness",
                  file,
                  what,
                  launch_[0],
                  cell.values[0],
                  milliseconds(least_seconds),
                  milliseconds(most_seconds)};
    host::Outcome outcome =
        host::run({.words = vm_command(program_, cell) + request + Words(launch_.begin() + 1, launch_.end()),
                   .timeout_seconds = static_cast<unsigned>(most_seconds) + timeout_seconds_,
                   .unless_interrupted = true});
    return {outcome, host::exists(file) ? host::split(host::read_file(file), '\n') : Words()};
  }

 private:
  ProgramOptions write_harness() const {
    ProgramOptions options;
    for (const auto& [name, text] : {std::pair("Harness.java", kHarnessSource),
                                     {"LoopWriter.java", kLoopWriterSource},
                                     {"SteadyState.java", kSteadyStateSource}})
      host::write_file(options.operands.emplace_back(folder_ / name), text);
    return options;
  }

  ProgramOptions write_loops() const {
    ProgramOptions options;
    options.class_path = harness_.class_path()[0];
    options.launch = program_.flags();
    options.operands = {folder_ / "DemiLabLoops.java"};
    Words class_path{"-cp", fmt::format("{}:{}", options.class_path, fmt::join(program_.class_path(), ":"))};
    Words request{"demilab.LoopWriter", launch_[0], options.operands[0], folder_ / "methods"};
    host::Outcome outcome = host::run({vm_command(program_, {}) + class_path + request});
    if (outcome.status != 0) throw demi_failure(outcome);
    return options;
  }

  const Program& program_;
  unsigned timeout_seconds_;
  Words launch_ = program_.launch();
  host::TemporaryFolder folder_;
  Program harness_{write_harness()};
  Program loops_{write_loops()};
};

// Those that were asked for; or else the public methods, or else main, or else all.
Words benchmarks_of(const Words& methods, const std::string& klass, const Words& asked) {
  std::map<std::string, Words> by_kind;
  Words all;
  for (const std::string& line : methods) {
    Words method = host::split(line, ' ');
    all.push_back(method.at(0));
    by_kind[method.back()].push_back(method[0]);
  }
  if (all.empty())
    throw std::runtime_error(klass + " has no benchmark: give it a public method without parameters, or a main");
  for (const std::string& name : asked) {
    if (std::ranges::count(all, name) == 0) {
      throw std::runtime_error(fmt::format("{} has no method {} that takes nothing and is not private; it has {}",
                                           klass, name, fmt::join(all, ", ")));
    }
  }
  for (const Words& names : {asked, by_kind["public"], by_kind["main"]}) {
    if (!names.empty()) return names;
  }
  return all;
}

// Marks the cell unless the run gave a time.
bool check_answer(Variant& cell, const Harness::Run& run) {
  if (!check_outcome(cell, run.outcome)) return false;
  if (run.answer.empty()) {
    mark_failed(cell, "crashed",
                cell.values[0] + " called System.exit, so it cannot be repeated; compare times whole runs");
  } else if (run.answer[0] == "failed") {
    mark_failed(cell, "crashed", run.answer.at(1));
  }
  return !cell.has_failed();
}

void add_sample(Variant& cell, const Words& answer, const Agreement& agreement) {
  const std::string &first = answer.at(4), &last = answer.at(5);
  if (agreement.without_ignored(first) != agreement.without_ignored(last))
    return mark_failed(cell, "differs",
                       fmt::format("{} at first, but {} in the end; --ignore hides text that may vary", first, last));
  cell.samples.push_back(std::stod(answer[1]));
  // A running mean.
  double before = cell.warm_up_ms.value_or(0);
  cell.warm_up_ms = before + (std::stod(answer[2]) - before) / static_cast<double>(cell.samples.size());
  cell.unsettled += answer[3] != "settled" ? 1 : 0;
}

void add_cautions(Benchmarks& result, const BenchOptions& options) {
  Words unsettled, at_floor;
  for (Variant& cell : result.cells) {
    if (cell.has_failed()) continue;
    if (*cell.median < 2 * *cell.floor_ns) at_floor.push_back(cell.name);
    if (2 * static_cast<size_t>(cell.unsettled) < cell.samples.size()) continue;
    cell.status = "unsettled";
    cell.problem = fmt::format("{} of {} processes never settled", cell.unsettled, cell.samples.size());
    unsettled.push_back(cell.name);
  }
  if (!unsettled.empty()) {
    result.cautions.push_back(
        fmt::format("Never settled within {:g} s: {}.", options.most_seconds, fmt::join(unsettled, ", ")));
    result.cautions.emplace_back(
        "Such a figure is only where it had got to. Raise --max-time, or look for state that grows.");
  }
  if (!at_floor.empty()) {
    result.cautions.push_back(fmt::format("Under twice the time of an empty method: {}.", fmt::join(at_floor, ", ")));
    result.cautions.emplace_back(
        "The work may be folded away. Return its result, and keep its inputs in fields that are not final.");
  }
}

}  // namespace

Benchmarks run_benchmarks(const Program& program, BenchOptions bench, const CompareOptions& comparison,
                          const ExperimentOptions& options) {
  std::string klass = program.launch()[0];
  if (klass.starts_with('-'))
    throw std::runtime_error("bench cannot take " + klass + ": name a class, and give its jar to -cp");
  bench.most_seconds = std::max(bench.most_seconds, bench.least_seconds);
  Agreement agreement(comparison.ignored);
  Harness harness(program, options.timeout_seconds);
  Benchmarks result;
  lay_out(result, program, comparison, benchmarks_of(harness.methods(), klass, bench.methods));

  run_experiment(result, options, groups_of(result), [&](Variant& cell, int round) {
    if (round == 0) {
      Harness::Run floor = harness.measure(cell, "floor", kFloorSeconds, 2 * kFloorSeconds);
      if (check_answer(cell, floor)) cell.floor_ns = std::stod(floor.answer.at(1));
      return;
    }
    Harness::Run run = harness.measure(cell, "time", bench.least_seconds, bench.most_seconds);
    if (check_answer(cell, run) && agreement.check(cell, run.outcome, workload_of(result, cell)))
      add_sample(cell, run.answer, agreement);
  });
  add_findings(result);
  add_cautions(result, bench);
  return result;
}

}  // namespace demi::lab
