#include "tools/lab/sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <tuple>

#include "tools/lab/launched_module.h"
#include "tools/lab/views/event_tables.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

// Says where the class that failed a guess came from.
class LoadPlaces {
 public:
  explicit LoadPlaces(const std::vector<report::Decision>& events) {
    for (const report::Decision& event : events) {
      if (event.kind != "class-loaded" || event.library || event.line < 0 || event.classes.empty()) continue;
      places_[event.classes[0]] = fmt::format("{}:{}", event.file, event.line);
    }
  }

  void add_to(report::Decision& event) const {
    if ((event.kind != "deoptimized" && event.kind != "invalidated") || event.classes.empty()) return;
    auto place = places_.find(event.classes[0]);
    if (place != places_.end())
      event.reason +=
          fmt::format("{}{} was loaded at {}", event.reason.empty() ? "" : "; ", place->first, place->second);
  }

 private:
  std::map<std::string, std::string> places_;
};

auto deoptimizations_at(const report::Site& site) {
  return std::ranges::count(site.history, "deoptimized", &report::Decision::kind);
}

struct Order {
  const char* name;
  bool (*precedes)(const report::Site& a, const report::Site& b);
};

constexpr Order kOrders[] = {
    {"calls", [](const auto& a, const auto& b) { return a.calls > b.calls; }},
    {"misses", [](const auto& a, const auto& b) { return a.misses > b.misses; }},
    {"receivers", [](const auto& a, const auto& b) { return a.receivers.size() > b.receivers.size(); }},
    {"deoptimizations", [](const auto& a, const auto& b) { return deoptimizations_at(a) > deoptimizations_at(b); }},
    {"line",
     [](const auto& a, const auto& b) { return std::tie(a.file, a.line, a.bci) < std::tie(b.file, b.line, b.bci); }},
};

// Nested classes may be written with dots or dollars.
bool has_part(std::string name, std::string part) {
  std::ranges::replace(name, '$', '.');
  std::ranges::replace(part, '$', '.');
  return name.find(part) != std::string::npos;
}

bool matches(const std::string& text, const report::Place& place) {
  return report::names_place(text, place) || has_part(place.klass + "." + place.method, text) ||
         has_part(place.file, text);
}

}  // namespace

Words site_orders() {
  Words names;
  for (const Order& order : kOrders) names.push_back(order.name);
  return names;
}

Sites choose_sites(report::Report report, const SiteOptions& options) {
  Sites result{.sites = std::move(report.sites), .sort = options.sort, .brief = !options.top};
  auto is_hidden = [&](const report::Place& place) { return place.library && !options.with_library; };
  std::erase_if(result.sites, [&](const report::Site& site) {
    return !matches(options.match, site) && !has_part(site.callee, options.match);
  });
  result.library_left_out = std::erase_if(result.sites, is_hidden);
  std::ranges::stable_sort(result.sites, std::ranges::find(kOrders, options.sort, &Order::name)->precedes);
  if (size_t top = options.top.value_or(0); top != 0 && top < result.sites.size()) {
    result.left_out = result.sites.size() - top;
    result.sites.resize(top);
  }

  LoadPlaces load_places(report.events);
  for (report::Site& site : result.sites) {
    for (report::Decision& event : site.history) load_places.add_to(event);
  }
  for (report::Decision& event : report.events) {
    if (!is_about_code(event) || is_hidden(event) || !matches(options.match, event)) continue;
    load_places.add_to(event);
    result.events.push_back(std::move(event));
  }
  return result;
}

Sites count_sites(const Program& program, const SiteOptions& options) {
  Observation run = observe(Words{"--count-sites", "--jit-sync"} + program.flags() + program.launch());
  run.require_report();
  std::fputs(run.outcome.err.c_str(), stderr);
  adopt_launched_module(*run.report, program.launch());

  Sites result = choose_sites(*std::move(run.report), options);
  result.exit_status = host::interrupted() ? 0 : run.outcome.status;
  if (result.sites.empty() && !options.match.empty()) {
    throw std::runtime_error(
        result.library_left_out == 0
            ? fmt::format("no call site that ran matches '{}'", options.match)
            : fmt::format("only call sites in the JDK match '{}'; --library shows them", options.match));
  }
  if (result.sites.empty() && result.exit_status != 0)
    throw std::runtime_error(fmt::format("the program ended with status {} before it made a call", result.exit_status));

  // The JDK's text is too long to carry for sites that have no row.
  std::span<const report::Site> shown = shown_sites(result);
  std::vector<report::Place> quoted(shown.begin(), shown.end());
  std::ranges::remove_copy_if(result.sites, std::back_inserter(quoted), &report::Place::library);
  result.sources = program.sources_of(quoted);
  return result;
}

}  // namespace demi::lab
