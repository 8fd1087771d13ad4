#include "tools/lab/views/event_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/lab/views/names.h"

namespace demi::lab {
namespace {

Table totals_of(const std::vector<report::Decision>& events) {
  struct Total {
    size_t count = 0, in_library = 0;
    double ns = 0;
  };
  std::map<std::string, Total> totals;
  for (const report::Decision& event : events) {
    Total& total = totals[event.kind];
    ++total.count;
    total.in_library += event.library ? 1 : 0;
    total.ns += static_cast<double>(event.duration_ns);
  }
  Table table{"Events by kind", {"kind", "count", "in the library", "ms taken"}};
  for (const auto& [kind, total] : totals) {
    table.rows.push_back({kind, std::to_string(total.count), std::to_string(total.in_library),
                          total.ns > 0 ? fmt::format("{:.1f}", total.ns / 1e6) : ""});
  }
  return table;
}

// A run of javac has too many for a page, so each kind has its share.
Table list_of(const std::vector<report::Decision>& events) {
  constexpr size_t kMostOfAKind = 200;
  auto is_own = [](const report::Decision& event) { return !event.library && !event.klass.empty(); };
  bool has_own = std::ranges::any_of(events, is_own);
  Table table{has_own ? "Events outside the library" : "Events", {"ms", "compilation", "method", "where", "event"}};
  std::map<std::string, size_t> counts;
  for (const report::Decision& event : events) {
    bool is_shown = !has_own || is_own(event) || event.kind == "collected";
    if (!is_shown || ++counts[event.kind] > kMostOfAKind) continue;
    table.rows.push_back({milliseconds(event.time_ns), event.compilation != 0 ? std::to_string(event.compilation) : "",
                          event.klass.empty() ? "" : short_method(event.klass, event.method), where(event),
                          describe(event)});
  }
  for (const auto& [kind, count] : counts) {
    if (count > kMostOfAKind) table.rows.push_back({fmt::format("... and {} more: {}", count - kMostOfAKind, kind)});
  }
  return table;
}

}  // namespace

std::vector<Table> event_tables(const std::vector<report::Decision>& events) {
  return {totals_of(events), list_of(events)};
}

}  // namespace demi::lab
