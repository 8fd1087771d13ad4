#include "tools/lab/saved_files.h"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>
#include <vector>

#include "tools/lab/disassemble.h"
#include "tools/lab/profile.h"
#include "tools/lab/program.h"
#include "tools/lab/results/vm_report.h"
#include "tools/lab/sites.h"
#include "tools/lab/sources.h"

namespace demi::lab {
namespace {

// A result names its command. Within a string, quotes are escaped.
bool is_report(const std::string& text) {
  return text.find("\"command\":") == std::string::npos && text.find("\"events\":") != std::string::npos;
}

// For each part that the report has, what the command that asks for that part would show.
std::vector<Result> results_of(const report::Report& report, const Words& source_path) {
  auto sources_of = [&](const auto& places) {
    std::vector<report::Place> own;
    std::ranges::remove_copy_if(places, std::back_inserter(own), &report::Place::library);
    return find_sources(own, source_path, {}, jdk_tool("jar"));
  };
  std::vector<Result> results;
  if (!report.tables.klass.empty()) results.push_back({report.tables});
  if (!report.calls.empty()) {
    std::vector<report::Call> calls = report.calls;
    std::ranges::stable_sort(calls, {}, &report::Call::line);
    results.push_back({Explanation{calls, sources_of(calls)}});
  }
  if (!report.sites.empty()) {
    Sites sites = choose_sites(report, {.with_library = std::ranges::all_of(report.sites, &report::Site::library)});
    sites.sources = sources_of(sites.sites);
    results.push_back({std::move(sites)});
  }
  if (!report.code.empty()) {
    Disassembly disassembly{{}, sources_of(report.code)};
    for (const report::Code& code : report.code) disassembly.listings.push_back(listing_of(code));
    results.push_back({std::move(disassembly)});
  }
  if (report.samples.interval_ns != 0) {
    Profile profile = profile_of(report, {});
    profile.sources = sources_of(profile.lines);
    results.push_back({std::move(profile)});
  }
  return results;
}

}  // namespace

SavedFiles open_files(const Words& files, const Words& source_path) {
  SavedFiles saved;
  for (const std::string& file : files) {
    std::string text = host::read_file(file);
    try {
      if (!is_report(text)) {
        saved.results.push_back({file, parse_result(text)});
        continue;
      }
      report::Report report = parse_saved_report(text);
      for (Result& result : results_of(report, source_path)) {
        result.version = report.version;
        result.saved_code = report.saved_code;
        result.arguments = {"report", file};
        saved.results.push_back({file, std::move(result)});
      }
      saved.logs.push_back({file, std::move(report.events)});
    } catch (const std::exception& error) {
      throw std::runtime_error(file + " is not a result of demi-lab or a report of demi: " + error.what());
    }
  }
  return saved;
}

}  // namespace demi::lab
