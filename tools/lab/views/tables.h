// A result as tables of plain text, which the terminal, CSV and the page each present in their own way.
#pragma once

#include <span>

#include "tools/lab/results/results.h"

namespace demi::lab {

struct Table {
  std::string title;
  // Empty if the rows need none.
  Words headings{};
  // A row of one cell spans the table.
  std::vector<Words> rows{};
  // In characters. A page has a chart in its place.
  bool is_drawing = false;
};

struct View {
  // For people.
  std::vector<Table> tables;
  // For spreadsheets: a row for each record.
  Table records;
};

View view_of(const ClassTables& tables);
View view_of(const Explanation& explanation);
View view_of(const Sites& sites);
View view_of(const Disassembly& disassembly);
View view_of(const Profile& profile);
View view_of(const Exploration& run);
View view_of(const Grid& grid);
View view_of(const Replay& replay);
View view_of(const Comparison& comparison);
View view_of(const Benchmarks& benchmarks);

// That of its body, after a warning if it is incomplete.
View view_of(const Result& result);
// "2026-01-31T09:30:00Z · commit 1f3a9c · JDK 17.0.9 · AMD EPYC · load 0.12 on 8 CPUs", or as much as the result holds.
std::string origin_of(const Result& result);
// The view's tables, then the origin.
std::string to_text(const Result& result, bool with_colour);

// The first and the last table of every experiment.
Table method_of(const Experiment& experiment);
Table cautions_of(const Experiment& experiment);
Table sentences(const std::string& title, const Words& lines);
// "2.31 ±0.04": the median, and the distance to the farther end of the interval.
std::string estimate(const Measurement& cell);
// For CSV: the median, low, high, samples, status and used.
Words record_of(const Measurement& cell);

// "Zoo$Dog 75.0%, Zoo$Hen 25.0%".
std::string receiver_shares(const report::Site& site, size_t most = 8);
// Those that have a row in the tables.
std::span<const report::Site> shown_sites(const Sites& sites);
// It has no rows if the program succeeded.
Table failure_of(int exit_status);
// "deoptimized class [Cat]: the reason".
std::string describe(const report::Decision& event);
// The loop with a direct call, or with none.
inline bool is_floor(const Cell& cell) { return cell.call != "virtual" && cell.call != "interface"; }
// "poly", "adaptive inlined".
std::string series_name(const Cell& cell);
// The cells that lie on one panel's curves. Those with one receiver serve every order.
struct Panel {
  std::string title;
  std::vector<const Cell*> cells;
};
std::vector<Panel> panels_of(const Grid& grid);

// Whether all of a column's text is numbers, which are then set to the right.
bool is_numeric(const Table& table, size_t column);

std::string to_text(const std::vector<Table>& tables, bool with_colour);
std::string to_csv(const Table& table);

}  // namespace demi::lab
