// The compare command: the user's program, from start to exit, under each combination of flags.
#include <fmt/format.h>

#include <map>

#include "tools/lab/sweep.h"

namespace demi::lab {
namespace {

constexpr int kRunsToFillCache = 3;

// "2 direct, 1 vtable": the last choice at each compiled site of the user's code.
std::string forms_used(const report::Report& report) {
  std::map<std::tuple<std::string, std::string, std::string, int>, std::string> sites;
  for (const report::Decision& event : report.events) {
    if (event.kind == "dispatched" && !event.library)
      sites[{event.klass, event.method, event.descriptor, event.bci}] = event.choice;
  }
  std::map<std::string, int> counts;
  for (const auto& [site, form] : sites) ++counts[form];
  Words parts;
  for (const auto& [form, count] : counts) parts.push_back(fmt::format("{} {}", count, form));
  return parts.empty() ? "no call was compiled" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Comparison compare(const Program& program, const CompareOptions& comparison, const ExperimentOptions& options) {
  Agreement agreement(comparison.ignored);
  Comparison result;
  lay_out(result, program, comparison, {});
  Words launch = program.launch();
  auto run_once = [&](const Variant& cell) {
    return host::run({.words = vm_command(program, cell) + launch,
                      .timeout_seconds = options.timeout_seconds,
                      .unless_interrupted = true});
  };
  run_experiment(result, options, groups_of(result), [&](Variant& cell, int round) {
    if (round == 0 && cell.vm.empty()) {
      // Only a compile tells the forms.
      Observation run =
          observe(program.flags() + cell.flags + Words{"--saved-code=off"} + launch, options.timeout_seconds);
      if (agreement.check(cell, run.outcome)) cell.used = forms_used(run.require_report());
      for (int i = 0; cell.saved_code == "on" && i < kRunsToFillCache && !cell.has_failed(); ++i)
        agreement.check(cell, run_once(cell));
      return;
    }
    host::Outcome outcome = run_once(cell);
    if (agreement.check(cell, outcome) && round > 0)
      cell.samples.push_back(static_cast<double>(outcome.elapsed_ns) / 1e6);
  });
  add_findings(result);
  return result;
}

}  // namespace demi::lab
