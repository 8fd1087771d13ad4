// The tables of the replay command.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tools/lab/results/ranking.h"
#include "tools/lab/views/names.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using report::RecordedSite;
using std::to_string;

constexpr size_t kNameWidth = 36;

size_t targets_of(const RecordedSite& site) {
  std::set<std::string> owners;
  for (const report::RecordedClass& receiver : site.receivers) owners.insert(receiver.owner);
  return owners.size();
}

// How often a call goes to another class than the one before it.
double share_of_changes(const RecordedSite& site) {
  std::vector<uint8_t> sequence = report::sequence_of(site);
  size_t changes = 0;
  for (size_t i = 1; i < sequence.size(); ++i) changes += sequence[i] != sequence[i - 1] ? 1 : 0;
  return static_cast<double>(changes) / static_cast<double>(std::max<size_t>(sequence.size(), 1));
}

Table sites_of(const report::Recording& recording) {
  Table table{"", {"", "site", "callee", "call", "calls", "classes", "targets", "changes"}};
  double calls = 0;
  for (const RecordedSite& site : recording.sites) {
    calls += static_cast<double>(site.calls);
    table.rows.push_back({to_string(table.rows.size() + 1), clipped(where(site), kNameWidth),
                          clipped(short_method(site.callee), kNameWidth), site.call, to_string(site.calls),
                          to_string(site.receivers.size()), to_string(targets_of(site)),
                          fmt::format("{:.0f}%", 100 * share_of_changes(site))});
  }
  table.title = fmt::format("The hottest sites: {:.0f}% of the {} calls that a strategy dispatches",
                            100 * calls / std::max(calls, static_cast<double>(recording.calls)), recording.calls);
  return table;
}

Table times_by_site(const Replay& replay) {
  Table table{"ns a call, loop included", {""}};
  for (const Strategy& strategy : replay.strategies) table.headings.push_back(strategy.name);
  table.headings.emplace_back("fastest, with those that cannot be told apart");
  for (int site = 0; site < std::ssize(replay.recording.sites) && !replay.cells.empty(); ++site) {
    Words& row = table.rows.emplace_back(Words{to_string(site + 1)});
    for (const Strategy& strategy : replay.strategies) {
      auto cell = std::ranges::find_if(
          replay.cells, [&](const Replayed& each) { return each.site == site && each.strategy == strategy.name; });
      row.push_back(cell == replay.cells.end() || !cell->median ? "-" : fmt::format("{:.2f}", *cell->median));
    }
    Words leaders;
    for (const Replayed* cell : leaders_at(replay, site)) leaders.push_back(cell->strategy);
    row.push_back(fmt::format("{}", fmt::join(leaders, " ")));
  }
  return table;
}

std::string verdict_of(const Contrast& contrast) {
  return fmt::format("{:.2f}, {}", contrast.ratio.value_or(1),
                     contrast.differs() ? contrast.verdict : "not told apart");
}

Table overall_times(const Replay& replay) {
  Table table{"All these sites, weighted by their calls", {"strategy", "ns", "against the fastest", "what it is"}};
  for (const Replayed* cell : ranking_at(replay, kAllSites)) {
    const Contrast* contrast = contrast_of(replay, *cell);
    auto strategy = std::ranges::find(replay.strategies, cell->strategy, &Strategy::name);
    table.rows.push_back({cell->strategy, estimate(*cell), contrast != nullptr ? verdict_of(*contrast) : "",
                          strategy != replay.strategies.end() ? strategy->description : ""});
  }
  return table;
}

Table findings_of(const Replay& replay) {
  Words lines = replay.findings;
  if (!replay.check.empty()) {
    lines.push_back(replay.advice.empty() ? "Nothing has been shown to beat the default."
                                          : fmt::format("Try: {}", fmt::join(replay.advice, " ")));
    lines.push_back("Check it on the real program: " + replay.check);
    lines.emplace_back(
        "A replay times the dispatch alone. It cannot show what inlining the real methods would save, how");
    lines.emplace_back(
        "one site foretells the next, or the cost of deep hierarchies, many interfaces and cold caches.");
  }
  return sentences("Findings", lines);
}

}  // namespace

View view_of(const Replay& replay) {
  Table problems{"Strategies that failed"};
  Table records{
      "", Words{"site", "callee", "calls", "strategy", "ns_per_call", "low", "high", "samples", "status", "used"}};
  for (const Replayed& cell : replay.cells) {
    Words site{"all", "", ""};
    if (cell.site != kAllSites) {
      const RecordedSite& recorded = replay.recording.sites.at(cell.site);
      site = {where(recorded), recorded.callee, to_string(recorded.calls)};
    } else if (cell.has_failed()) {
      problems.rows.push_back({cell.strategy, cell.status, cell.problem});
    }
    records.rows.push_back(site + Words{cell.strategy} + record_of(cell));
  }
  return {{failure_of(replay.recording.exit_status), method_of(replay), sites_of(replay.recording),
           times_by_site(replay), overall_times(replay), problems, findings_of(replay), cautions_of(replay)},
          records};
}

}  // namespace demi::lab
