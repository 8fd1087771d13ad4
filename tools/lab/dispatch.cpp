// The built-in experiment: the cost of one call site, over a grid of strategies and receivers.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/lab/loops.h"

namespace demi::lab {
namespace {

// Not strategies of the VM: the peer, and the two floors.
constexpr const char* kHotSpot = "hotspot";
constexpr const char* kDirect = "direct";
constexpr const char* kEmpty = "empty";

template <typename List>
List or_default(const List& given, const List& fallback) {
  return given.empty() ? fallback : given;
}

Words flags_for(const Cell& cell, const Words& demi_flags) {
  if (cell.strategy == kHotSpot) {
    Words flags{"-Xbatch", "-XX:+UseSerialGC", "-XX:CompileCommand=quiet",
                "-XX:CompileCommand=dontinline,DispatchLoop::*Loop"};
    if (cell.inlining == "off") flags.push_back("-XX:CompileCommand=dontinline,DispatchLoop$*::step");
    return flags;
  }
  if (cell.strategy == kDirect || cell.strategy == kEmpty)
    return loop_flags("vtable", cell.inlining) + Words{"--devirtualize=final"} + demi_flags;
  return loop_flags(cell.strategy, cell.inlining) + Words{"--pic-size=8"} + demi_flags;
}

// Tables and caches never know their target, so inlining changes nothing for them.
bool can_inline(const std::string& strategy) {
  if (strategy == kHotSpot) return true;
  const Words& forms = strategy_named(strategy).forms;
  return forms.empty() || std::ranges::count(forms, "guarded") > 0;
}

// The pairs of strategy and inlining.
std::vector<std::pair<std::string, std::string>> series_of(const GridOptions& grid) {
  Words registered;
  for (const Strategy& strategy : registered_strategies()) registered.push_back(strategy.name);
  Words strategies = or_default(grid.strategies, registered);
  if (!grid.without_java && std::ranges::count(strategies, kHotSpot) == 0) strategies.push_back(kHotSpot);
  std::vector<std::pair<std::string, std::string>> series;
  for (const std::string& inlining : or_default(grid.inlining, {"off", "on"})) {
    for (const std::string& strategy : strategies) {
      bool is_dull = inlining == "on" ? !can_inline(strategy) : can_inline(strategy) && grid.quick;
      if (!is_dull || !grid.inlining.empty()) series.emplace_back(strategy, inlining);
    }
  }
  return series;
}

std::vector<Cell> cells_of(const GridOptions& grid) {
  Words orders = or_default(grid.orders, grid.quick ? Words{"cyclic", "random"} : Words{"cyclic", "random", "skewed"});
  std::vector<Cell> cells{{{}, kEmpty, "none", "off", 1, orders[0]}, {{}, kDirect, "final", "off", 1, orders[0]}};
  for (const std::string& call : or_default(grid.calls, {"virtual", "interface"})) {
    for (const std::string& order : orders) {
      for (int receivers : or_default(grid.receivers, grid.quick ? std::vector{1, 4} : std::vector{1, 2, 4, 8, 16})) {
        // One class has only one order.
        if (receivers == 1 && order != orders[0]) continue;
        for (const auto& [strategy, inlining] : series_of(grid))
          cells.push_back({{}, strategy, call, inlining, receivers, order});
      }
    }
  }
  return cells;
}

std::string loop_of(const Cell& cell) {
  return cell.strategy == kDirect || cell.strategy == kEmpty ? cell.strategy : cell.call;
}

Words forms_of(const Cell& cell) {
  if (cell.strategy == kEmpty) return {""};
  return cell.strategy == kDirect ? Words{kDirect} : strategy_named(cell.strategy).forms;
}

class Bench {
 public:
  explicit Bench(const ExperimentOptions& options) : options_(options) {}

  void count(Cell& cell) {
    if (cell.strategy == kHotSpot || cell.strategy == kEmpty) return;
    Observation run = observe(Words{"--count-sites"} + arguments(cell, 0, 0), options_.timeout_seconds);
    if (!check_outcome(cell, run.outcome)) return;
    for (const report::Site& site : run.require_report().sites) {
      if (site.method == loop_of(cell) + "Loop")
        std::tie(cell.calls, cell.hits, cell.misses) = std::tie(site.calls, site.hits, site.misses);
    }
  }

  void time(Cell& cell) {
    // HotSpot compiles a method fully after thousands of calls, which a rare receiver takes many passes to get.
    Observation run =
        cell.strategy == kHotSpot
            ? Observation{host::run({.words = Words{jdk_tool("java")} + arguments(cell, 12, kTimedMilliseconds),
                                     .timeout_seconds = options_.timeout_seconds,
                                     .unless_interrupted = true}),
                          {}}
            : observe(arguments(cell, kWarmPasses, kTimedMilliseconds), options_.timeout_seconds);
    if (!check_outcome(cell, run.outcome)) return;
    if (run.report) confirm(cell, run.report->events, loop_of(cell) + "Loop", forms_of(cell), cell.inlining == "on");
    std::vector<LoopTime> times = times_in(run.outcome.out);
    if (times.size() != 1) return mark_failed(cell, "differs", "it printed more than a checksum and a time");
    auto known = checksums_.try_emplace({cell.receivers, cell.order}, times[0].checksum).first;
    if (known->second != times[0].checksum)
      return mark_failed(cell, "differs", "its checksum is not that of the other cells");
    cell.samples.push_back(times[0].ns_per_call);
  }

 private:
  static constexpr int kTimedMilliseconds = 5;

  Words arguments(const Cell& cell, int warm_passes, int milliseconds) const {
    using std::to_string;
    return cell.flags + loops_.launch("DispatchLoop", warm_passes, milliseconds,
                                      {loop_of(cell), to_string(cell.receivers), cell.order,
                                       to_string(static_cast<int64_t>(options_.seed))});
  }

  const ExperimentOptions& options_;
  Loops loops_;
  std::map<std::pair<int, std::string>, int32_t> checksums_;
};

// Each strategy that does not inline is held against the vtable, and each that does against HotSpot.
std::string rival_of(const Cell& cell) {
  if (cell.inlining == "on") return cell.strategy != kHotSpot ? kHotSpot : "";
  return cell.strategy == "vtable" || cell.strategy == "lookup" || cell.strategy == kHotSpot ? "" : "vtable";
}

std::vector<Group> groups_of(const std::vector<Cell>& cells) {
  auto point = [](const Cell& cell) { return std::tie(cell.call, cell.inlining, cell.receivers, cell.order); };
  std::vector<Group> groups;
  for (size_t rival = 0; rival < cells.size(); ++rival) {
    Group group{{rival}, true};
    for (size_t i = 0; i < cells.size(); ++i) {
      if (point(cells[i]) == point(cells[rival]) && rival_of(cells[i]) == cells[rival].strategy)
        group.cells.push_back(i);
    }
    if (group.cells.size() > 1) groups.push_back(group);
  }
  return groups;
}

// "faster with 2 at 0.61 (0.55 to 0.66); cannot be told apart with 1, 4": one curve against its rival's.
std::string crossing(const Grid& grid, const Cell& like) {
  std::map<std::string, Words> points;
  for (const Contrast& contrast : grid.contrasts) {
    const Cell& cell = grid.cells[contrast.cell];
    bool is_on_curve = cell.strategy == like.strategy && cell.call == like.call && cell.inlining == like.inlining &&
                       (cell.order == like.order || cell.receivers == 1);
    if (is_on_curve)
      points[contrast.verdict].push_back(std::to_string(cell.receivers) +
                                         (contrast.differs() ? " at " + ratio_text(contrast) : ""));
  }
  Words parts;
  for (std::string verdict : {"faster", "slower", "indistinct"}) {
    if (!points.contains(verdict)) continue;
    parts.push_back(fmt::format("{} with {}", verdict == "indistinct" ? "cannot be told apart" : verdict,
                                fmt::join(points[verdict], ", ")));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

Words crossings(const Grid& grid) {
  Words findings;
  for (const Cell& cell : grid.cells) {
    std::string verdicts = crossing(grid, cell);
    std::string finding = fmt::format("{}, {}: {}{} against {}: {}", cell.call, cell.order, cell.strategy,
                                      cell.inlining == "on" ? " inlined" : "", rival_of(cell), verdicts);
    if (!verdicts.empty() && std::ranges::count(findings, finding) == 0) findings.push_back(finding);
  }
  return findings;
}

}  // namespace

Grid measure_dispatch(const GridOptions& grid, const Words& demi_flags, const ExperimentOptions& options) {
  Grid result;
  result.strategies = registered_strategies();
  result.cells = cells_of(grid);
  std::vector<Words> configurations;
  for (Cell& cell : result.cells) {
    cell.flags = flags_for(cell, demi_flags);
    if (cell.strategy != kHotSpot) configurations.push_back(cell.flags);
  }
  require_valid_flags(configurations);

  Bench bench(options);
  run_experiment(result, options, groups_of(result.cells),
                 [&](Cell& cell, int round) { round == 0 ? bench.count(cell) : bench.time(cell); });
  result.findings = crossings(result);
  return result;
}

}  // namespace demi::lab
