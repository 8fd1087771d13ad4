// The tables of the commands that measure: dispatch, compare and bench.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/lab/views/plot.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using std::to_string;

std::string number(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "";
}

// A row for each series, and a column for each number of receivers.
Table table_of(const Panel& panel) {
  std::map<int, size_t> columns;
  for (const Cell* cell : panel.cells) columns[cell->receivers] = 0;
  Table table{panel.title + ": ns a call", {"receivers"}};
  for (auto& [receivers, column] : columns) {
    column = table.headings.size();
    table.headings.push_back(to_string(receivers));
  }
  for (const Cell* cell : panel.cells) {
    auto row = std::ranges::find_if(table.rows, [&](const Words& found) { return found[0] == series_name(*cell); });
    if (row == table.rows.end()) row = table.rows.insert(row, Words{series_name(*cell)} + Words(columns.size()));
    (*row)[columns[cell->receivers]] = estimate(*cell);
  }
  return table;
}

Table strategies_of(const Grid& grid) {
  Table table{"Strategies"};
  for (const Strategy& strategy : grid.strategies) {
    if (std::ranges::count(grid.cells, strategy.name, &Cell::strategy) > 0)
      table.rows.push_back({strategy.name, strategy.description});
  }
  return table;
}

// The tables around the times of a comparison's cells.
std::vector<Table> tables_of(const Comparison& comparison, const Table& times) {
  std::vector<Table> tables{method_of(comparison), times};
  for (const Plot& plot : plots_of(comparison)) tables.push_back(drawn_in_text(plot));
  Table problems{"Cells that failed"};
  for (const Variant& cell : comparison.cells) {
    if (cell.has_failed()) problems.rows.push_back({cell.name, cell.status, cell.problem});
  }
  tables.insert(tables.end(), {problems, sentences("Findings", comparison.findings), cautions_of(comparison)});
  return tables;
}

}  // namespace

std::string estimate(const Measurement& cell) {
  if (!cell.median || !cell.low || !cell.high) return cell.status;
  if (cell.samples.size() == 1) return number(cell.median, 2);
  return fmt::format("{}{:.2f} ±{:.2f}", cell.status == "noisy" ? "noisy " : "", *cell.median,
                     std::max(*cell.median - *cell.low, *cell.high - *cell.median));
}

Words record_of(const Measurement& cell) {
  return {number(cell.median, 3),
          number(cell.low, 3),
          number(cell.high, 3),
          fmt::format("{:.3f}", fmt::join(cell.samples, " ")),
          cell.status,
          cell.used};
}

Table sentences(const std::string& title, const Words& lines) {
  Table table{title};
  for (const std::string& line : lines) table.rows.push_back({line});
  return table;
}

Table method_of(const Experiment& experiment) {
  const char* end = experiment.stopped == "clear"    ? " Sampled until clear."
                    : experiment.stopped == "budget" ? " The budget is spent."
                                                     : "";
  Words lines{fmt::format("The median of {} fresh processes a cell, interleaved in an order from seed {}.{}",
                          experiment.processes, experiment.seed, end)};
  const Control& control = experiment.control;
  if (control.low && control.high && control.ratio) {
    lines.push_back(fmt::format("Control: a cell against itself gives a ratio of {:.2f} ({:.2f} to {:.2f}).",
                                *control.ratio, *control.low, *control.high));
  }
  return sentences("Method", lines);
}

Table cautions_of(const Experiment& experiment) { return sentences("Caution", experiment.cautions); }

std::string series_name(const Cell& cell) { return cell.strategy + (cell.inlining == "on" ? " inlined" : ""); }

std::vector<Panel> panels_of(const Grid& grid) {
  std::vector<Panel> panels;
  for (const Cell& first : grid.cells) {
    std::string title = first.call + " call, " + first.order + " order";
    if (is_floor(first) || std::ranges::count(panels, title, &Panel::title) > 0) continue;
    panels.push_back({title, {}});
    for (const Cell& cell : grid.cells) {
      if (cell.call == first.call && (cell.order == first.order || cell.receivers == 1))
        panels.back().cells.push_back(&cell);
    }
  }
  return panels;
}

View view_of(const Grid& grid) {
  Table floors{"Floors: ns an iteration"}, problems{"Cells that failed"};
  Table records{"",
                {"strategy", "call", "inline", "receivers", "order", "ns_per_call", "low", "high", "samples", "status",
                 "used", "calls", "hits", "misses"}};
  for (const Cell& cell : grid.cells) {
    if (is_floor(cell))
      floors.rows.push_back({cell.strategy + (cell.call == "none" ? " loop" : " call"), estimate(cell)});
    if (cell.has_failed())
      problems.rows.push_back({fmt::format("{}, {}, {} {}", series_name(cell), cell.call, cell.receivers, cell.order),
                               cell.status, cell.problem});
    records.rows.push_back(Words{cell.strategy, cell.call, cell.inlining, to_string(cell.receivers), cell.order} +
                           record_of(cell) +
                           Words{to_string(cell.calls), to_string(cell.hits), to_string(cell.misses)});
  }
  View view{{method_of(grid), floors}, records};
  for (const Panel& panel : panels_of(grid)) view.tables.push_back(table_of(panel));
  view.tables.push_back(strategies_of(grid));
  view.tables.push_back(problems);
  view.tables.push_back(sentences("Where the curves cross, by number of receivers", grid.findings));
  view.tables.push_back(cautions_of(grid));
  return view;
}

View view_of(const Comparison& comparison) {
  Table times{"From start to exit", {"flags", "ms", "low", "high", "calls compiled as"}};
  Table records{"", {"name", "ms", "low", "high", "samples", "status", "used"}};
  for (const Variant& cell : comparison.cells) {
    records.rows.push_back(Words{cell.name} + record_of(cell));
    if (cell.has_failed()) continue;
    times.rows.push_back({cell.name, number(cell.median, 1), number(cell.low, 1), number(cell.high, 1), cell.used});
    if (cell.status != "ok") times.rows.back().push_back(cell.status);
  }
  return {tables_of(comparison, times), records};
}

View view_of(const Benchmarks& benchmarks) {
  Unit unit = unit_of(benchmarks);
  auto time = [&](std::optional<double> ns) { return number(ns.value_or(0) / unit.size, 2); };
  Table times{"An operation in steady state", {"benchmark", unit.name, "low", "high", "floor (ns)", "warm-up (ms)"}};
  Table records{
      "", {"name", "ns_per_op", "low", "high", "samples", "status", "used", "floor_ns", "warm_up_ms", "unsettled"}};
  for (const Variant& cell : benchmarks.cells) {
    records.rows.push_back(Words{cell.name} + record_of(cell) +
                           Words{number(cell.floor_ns, 3), number(cell.warm_up_ms, 1), to_string(cell.unsettled)});
    if (cell.has_failed()) continue;
    Words doubts;
    if (cell.status == "noisy") doubts.push_back(cell.status);
    if (cell.unsettled > 0)
      doubts.push_back(fmt::format("never settled in {} of {}", cell.unsettled, cell.samples.size()));
    times.rows.push_back({cell.name, time(cell.median), time(cell.low), time(cell.high), number(cell.floor_ns, 2),
                          cell.status == "unsettled" ? "" : number(cell.warm_up_ms, 0),
                          fmt::format("{}", fmt::join(doubts, "; "))});
  }
  return {tables_of(benchmarks, times), records};
}

}  // namespace demi::lab
