// The tables of sites.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "tools/lab/views/names.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using std::to_string;

// How much the tables show.
struct Extent {
  size_t sites, receivers, histories, history_rows, decision_width, discards;
};
constexpr Extent kBrief{15, 3, 3, 8, 120, 5}, kFull{SIZE_MAX, 8, SIZE_MAX, 24, INT32_MAX, SIZE_MAX};

const Extent& extent_of(const Sites& sites) { return sites.brief ? kBrief : kFull; }

// "Zoo.main:31", if the place was inlined: the method that was compiled, and the line of it that leads to the place.
std::string inlined_into(const report::Decision& event) {
  if (event.callers.empty()) return "";
  return where(short_method(event.callers[0].klass, event.callers[0].method), event.callers[0].line);
}

// The latest first.
Words callers_of(const report::Site& site) {
  Words callers;
  for (auto event = site.history.rbegin(); event != site.history.rend(); ++event) {
    std::string caller = inlined_into(*event);
    if (!caller.empty() && std::ranges::count(callers, caller) == 0) callers.push_back(caller);
  }
  return callers;
}

Table summary_of(const Sites& sites) {
  Table table{sites.sort == "calls" ? "Call sites, hottest first" : "Call sites, by " + sites.sort,
              {"calls", "site", "instruction", "callee", "hits", "misses", "inlined into", "receivers"}};
  for (const report::Site& site : shown_sites(sites)) {
    bool is_tested = site.hits + site.misses > 0;
    Words callers = callers_of(site);
    std::string caller = callers.empty() ? "" : callers[0];
    if (callers.size() > 1) caller += fmt::format(" +{}", callers.size() - 1);
    table.rows.push_back({to_string(site.calls), where(site), site.instruction, short_method(site.callee),
                          is_tested ? to_string(site.hits) : "", is_tested ? to_string(site.misses) : "", caller,
                          receiver_shares(site, extent_of(sites).receivers)});
  }
  if (size_t more = sites.sites.size() - table.rows.size() + sites.left_out; more > 0)
    table.rows.push_back({fmt::format("... and {} more: see --top, --sort and --match", more)});
  if (sites.library_left_out > 0)
    table.rows.push_back({fmt::format("... and {} in the JDK: see --library", sites.library_left_out)});
  return table;
}

struct Step {
  int64_t time_ns;
  uint32_t compilation;
  std::string caller;
  std::string decision;
};

// A step for each event, except that what a compilation inlined joins its choice of dispatch, each method once.
std::vector<Step> steps_at(const report::Site& site) {
  std::vector<Step> steps;
  const report::Decision* last = nullptr;
  std::set<std::tuple<uint32_t, std::string, std::string>> inlined;
  for (const report::Decision& event : site.history) {
    std::string caller = inlined_into(event);
    if (event.kind == "inlined" && !inlined.emplace(event.compilation, caller, event.reason).second) continue;
    if (event.kind == "inlined" && last != nullptr && last->compilation == event.compilation &&
        steps.back().caller == caller) {
      steps.back().decision += (last->kind == "inlined" ? ", " : "; inlined ") + short_method(event.reason);
    } else {
      steps.push_back({event.time_ns, event.compilation, caller, describe(event)});
    }
    last = &event;
  }
  return steps;
}

// Repeats of a decision share a row.
Table history_of(const report::Site& site, const Sites& sites) {
  Table table{fmt::format("{} at {}", short_method(site.callee), source_line(sites.sources, site)),
              {"ms", "compilations", "inlined into", "decision"}};
  std::vector<Step> steps = steps_at(site);
  for (auto first = steps.begin(); first != steps.end();) {
    auto end = std::find_if(first, steps.end(), [&](const Step& step) {
      return step.caller != first->caller || step.decision != first->decision;
    });
    std::string compilations = to_string(first->compilation);
    if (end[-1].compilation != first->compilation) compilations += "-" + to_string(end[-1].compilation);
    table.rows.push_back({milliseconds(first->time_ns), compilations, first->caller,
                          clipped(first->decision, extent_of(sites).decision_width)});
    first = end;
  }
  if (size_t most = extent_of(sites).history_rows; table.rows.size() > most) {
    size_t left_out = table.rows.size() - most;
    auto gap = table.rows.erase(table.rows.begin() + most / 2, table.rows.end() - most / 2);
    table.rows.insert(gap, {fmt::format("... {} more, which --format json has", left_out)});
  }
  return table;
}

// Repeats share a row.
Table discards_of(const Sites& sites) {
  struct Discard {
    int64_t first_ns;
    size_t times;
    Words cells;
  };
  std::vector<Discard> discards;
  std::map<Words, size_t> index_of;
  for (const report::Decision& event : sites.events) {
    if (event.kind == "compiled") continue;
    auto [entry, is_new] = index_of.try_emplace({where(event), describe(event)}, discards.size());
    if (is_new) discards.push_back({event.time_ns, 0, entry->first});
    ++discards[entry->second].times;
  }
  size_t shown = std::min(discards.size(), extent_of(sites).discards);
  if (shown < discards.size()) std::ranges::stable_sort(discards, std::greater(), &Discard::times);
  Table table{"Discarded code", {"first ms", "times", "where", "what happened"}};
  for (const Discard& discard : std::span(discards).first(shown))
    table.rows.push_back(Words{milliseconds(discard.first_ns), to_string(discard.times)} + discard.cells);
  if (shown < discards.size())
    table.rows.push_back({fmt::format("... and {} more, which --top shows", discards.size() - shown)});
  return table;
}

Table records_of(const Sites& sites) {
  Table table{"",
              {"file", "line", "class", "method", "bci", "instruction", "callee", "calls", "hits", "misses",
               "receivers", "last_decision", "inlined_into"}};
  for (const report::Site& site : sites.sites) {
    Words receivers;
    for (const report::Receiver& receiver : site.receivers)
      receivers.push_back(fmt::format("{}={}", receiver.klass, receiver.count));
    table.rows.push_back({site.file, to_string(site.line), site.klass, site.method, to_string(site.bci),
                          site.instruction, site.callee, to_string(site.calls), to_string(site.hits),
                          to_string(site.misses), fmt::format("{}", fmt::join(receivers, " ")),
                          site.history.empty() ? "" : describe(site.history.back()),
                          fmt::format("{}", fmt::join(callers_of(site), " "))});
  }
  return table;
}

}  // namespace

std::span<const report::Site> shown_sites(const Sites& sites) {
  return std::span(sites.sites).first(std::min(sites.sites.size(), extent_of(sites).sites));
}

std::string receiver_shares(const report::Site& site, size_t most) {
  Words shares;
  for (const report::Receiver& receiver : site.receivers) {
    shares.push_back(fmt::format("{} {:.1f}%", short_class(receiver.klass),
                                 100.0 * static_cast<double>(receiver.count) / static_cast<double>(site.calls)));
  }
  return first_few(shares, most);
}

std::string describe(const report::Decision& event) {
  std::string text = event.kind == "dispatched" ? event.choice
                     : event.choice.empty()     ? event.kind
                                                : event.kind + " " + event.choice;
  if (!event.classes.empty()) text += " [" + short_classes(event.classes, ", ") + "]";
  return event.reason.empty() ? text : text + ": " + event.reason;
}

Table failure_of(int exit_status) {
  if (exit_status == 0) return {};
  return {"The program failed", {}, {{fmt::format("Its exit status was {}.", exit_status)}}};
}

View view_of(const Sites& sites) {
  View view{{summary_of(sites)}, records_of(sites)};
  size_t histories = 0;
  for (const report::Site& site : shown_sites(sites)) {
    if (!site.history.empty() && histories++ < extent_of(sites).histories)
      view.tables.push_back(history_of(site, sites));
  }
  view.tables.push_back(discards_of(sites));
  view.tables.push_back(failure_of(sites.exit_status));
  return view;
}

}  // namespace demi::lab
