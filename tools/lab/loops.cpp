#include "tools/lab/loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace demi::lab {
namespace {

constexpr const char* kLoopSource =
#include "DispatchLoop.java.inc"
    ;

std::vector<Strategy> ask_for_strategies() {
  host::Outcome outcome = host::run({{demi_path(), "--list-strategies"}});
  if (outcome.status != 0) throw demi_failure(outcome);
  std::vector<Strategy> strategies;
  for (const std::string& line : host::split(outcome.out, '\n')) {
    Words fields = host::split(line, '\t');
    fields.resize(3);
    strategies.push_back({fields[0], fields[1], host::split(fields[2], ' ')});
  }
  return strategies;
}

}  // namespace

const std::vector<Strategy>& registered_strategies() {
  static const std::vector<Strategy> strategies = ask_for_strategies();
  return strategies;
}

const Strategy& strategy_named(const std::string& name) {
  Words names;
  for (const Strategy& strategy : registered_strategies()) {
    if (strategy.name == name) return strategy;
    names.push_back(strategy.name);
  }
  throw std::runtime_error(fmt::format("there is no strategy '{}'; demi has {}", name, fmt::join(names, ", ")));
}

Words loop_flags(const std::string& strategy, const std::string& inlining) {
  return {"--jit-sync",           "--jit-tier=full",     "--jit-threshold=200",
          "--inline=" + inlining, "--devirtualize=none", "--dispatch=" + strategy};
}

Loops::Loops(const std::string& generated) : program_(write_sources(generated)) {}

ProgramOptions Loops::write_sources(const std::string& generated) const {
  ProgramOptions options;
  options.operands = {folder_ / "DispatchLoop.java", folder_ / "Generated.java"};
  host::write_file(options.operands[0], kLoopSource);
  host::write_file(options.operands[1], generated);
  return options;
}

Words Loops::launch(const std::string& main_class, int warm_passes, int milliseconds, const Words& arguments) const {
  return program_.flags() + Words{main_class, std::to_string(warm_passes), std::to_string(milliseconds)} + arguments;
}

std::vector<LoopTime> times_in(const std::string& output) {
  std::vector<LoopTime> times;
  std::istringstream lines(output);
  int32_t checksum = 0;
  for (double picoseconds = 0; lines >> checksum >> picoseconds;) times.push_back({checksum, picoseconds / 1000});
  if (!lines.eof()) times.clear();
  return times;
}

void confirm(Measurement& cell, const std::vector<report::Decision>& events, const std::string& loop,
             const Words& forms, bool may_inline) {
  std::string form, cache;
  bool is_timing = false, is_inlined = false;
  for (const report::Decision& event : events) {
    is_timing |= event.kind == "class-loaded" && event.classes == Words{"DispatchLoop$Timing"};
    bool is_loop = !event.library && event.method == loop;
    bool is_measured = is_loop || event.method == "step" || event.method == "fixedStep";
    if (is_timing && is_measured && event.kind != "cache")
      return mark_failed(cell, "unconfirmed", fmt::format("{} was {} while it was timed", event.method, event.kind));
    if (!is_loop) continue;
    if (event.kind == "dispatched") form = event.choice;
    if (event.kind == "cache") cache = event.choice;
    is_inlined |= event.kind == "inlined";
  }
  cell.used = form + (cache == "table" ? ", then table" : "") + (is_inlined ? ", inlined" : "");
  bool fits = forms.empty() ? !form.empty() : std::ranges::count(forms, form) > 0;
  if (!fits || (is_inlined && !may_inline)) {
    mark_failed(cell, "unconfirmed",
                form.empty() ? "the call was not compiled" : "the call was compiled as " + cell.used);
  }
}

}  // namespace demi::lab
