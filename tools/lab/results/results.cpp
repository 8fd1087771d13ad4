// Results as JSON.
#include "tools/lab/results/results.h"

#include "tools/lab/results/vm_report.h"
#include "tools/report/json.h"

template <>
struct nlohmann::adl_serializer<std::optional<double>> {
  static void to_json(ordered_json& json, const std::optional<double>& value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<double>& value) {
    if (!json.is_null()) value = json.get<double>();
  }
};

namespace demi::lab {

using report::Json;

#define DEMI_MEASUREMENT median, low, high, samples, status, problem, used, flags
#define DEMI_EXPERIMENT seed, processes, stopped, findings, cautions, contrasts, control
#define DEMI_CONTRAST cell, against, ratio, low, high, verdict

DEMI_JSON(Source, file, lines, path)
DEMI_JSON(Explanation, calls, sources)
DEMI_JSON(Sites, exit_status, sites, events, sources, sort, brief, left_out, library_left_out)
DEMI_JSON(MachineInstruction, address, bytes, text, file, line)
DEMI_JSON(Listing, title, tier, instructions, compiled_at_exit)
DEMI_JSON(Disassembly, listings, sources)
DEMI_JSON(Contrast, DEMI_CONTRAST)
DEMI_JSON(Control, DEMI_CONTRAST, samples)
DEMI_JSON(Cell, strategy, call, inlining, receivers, order, DEMI_MEASUREMENT, calls, hits, misses)
DEMI_JSON(Strategy, name, description, forms)
DEMI_JSON(Grid, DEMI_EXPERIMENT, strategies, cells)
DEMI_JSON(Replayed, strategy, site, DEMI_MEASUREMENT)
DEMI_JSON(Replay, DEMI_EXPERIMENT, strategies, cells, advice, check, recording)
DEMI_JSON(Variant, name, DEMI_MEASUREMENT, values, vm, floor_ns, warm_up_ms, unsettled, saved_code)
DEMI_JSON(Comparison, DEMI_EXPERIMENT, axes, cells)
DEMI_JSON(Share, name, count)
DEMI_JSON(HotMethod, DEMI_PLACE, self, total, tiers)
DEMI_JSON(HotLine, DEMI_PLACE, self, in_library)
DEMI_JSON(HotCall, DEMI_PLACE, overhead, self, total, targets, dispatch, classes, inlined, reason)
DEMI_JSON(Finding, DEMI_PLACE, kind, problem, advice)
DEMI_JSON(Profile, exit_status, elapsed_ns, top, total, in_program, activities, methods, lines, calls, findings,
          sources, samples)
DEMI_JSON(ExploredMethod, DEMI_PLACE, samples, bytecode, source)
DEMI_JSON(ExploredCompilation, number, method, tier, loop_bci, refused, reason, time_ns, duration_ns, samples, inlined,
          code, graphs)
DEMI_JSON(TimelineEvent, kind, time_ns, duration_ns, compilation, choice, reason, count, origins)
DEMI_JSON(Exploration, exit_status, duration_ns, samples, methods, compilations, timeline, notes, parts)
DEMI_JSON(Result, version, processor, arguments, date, commit, jdk, load, cpus, complete, saved_code)

namespace {

// In a file, a cell's median is named for its unit.
const char* median_key(const Result& result) {
  if (std::holds_alternative<Benchmarks>(result.body)) return "ns_per_op";
  return std::holds_alternative<Grid>(result.body) || std::holds_alternative<Replay>(result.body) ? "ns_per_call"
                                                                                                  : "ms";
}

void rename_in_cells(Json& json, const std::string& from, const std::string& to) {
  if (!json.contains("cells")) return;
  for (Json& cell : json["cells"]) {
    Json renamed = Json::object();
    for (const auto& [key, value] : cell.items()) renamed[key == from ? to : key] = value;
    cell = renamed;
  }
}

template <size_t kIndex = 0>
Result empty_result(const std::string& command) {
  if constexpr (kIndex == std::size(kCommands)) {
    throw std::runtime_error("there is no command '" + command + "'");
  } else {
    if (command != kCommands[kIndex]) return empty_result<kIndex + 1>(command);
    return {decltype(Result::body)(std::in_place_index<kIndex>)};
  }
}

void require_format(const Json& format) {
  if (format == report::kFormat) return;
  throw std::runtime_error("it has format " + format.dump() + ", and this version reads format " +
                           std::to_string(report::kFormat));
}

// Without the library's code for it.
std::runtime_error plain_error(const Json::exception& error) {
  std::string_view message = error.what();
  return std::runtime_error(std::string(message.substr(message.find(' ') + 1)));
}

void require_frames(const report::Samples& samples) {
  for (const report::SampledStack& stack : samples.stacks) {
    if (stack.frames.empty() || std::ranges::max(stack.frames) >= samples.frames.size())
      throw std::runtime_error("a sampled stack lacks a frame");
  }
}

void require_sites(const Replay& replay) {
  std::ranges::for_each(replay.recording.sites, report::sequence_of);
  for (const Replayed& cell : replay.cells) {
    if (cell.site < kAllSites || cell.site >= std::ssize(replay.recording.sites))
      throw std::runtime_error("a cell names no site of the recording");
  }
}

// Copying a JSON value recurses, so the depth must be bounded.
bool limit_depth(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  if (depth > 32) throw std::runtime_error("it is nested too deeply");
  return true;
}

}  // namespace

std::string to_json_text(const Result& result) {
  Json json{{"format", report::kFormat}, {"command", result.command()}};
  json.update(result);
  std::visit([&](const auto& body) { json.update(body); }, result.body);
  rename_in_cells(json, "median", median_key(result));
  return report::dump(json, 1);
}

Result parse_result(const std::string& text) try {
  Json json = Json::parse(text, limit_depth);
  require_format(json.at("format"));
  Result result = empty_result(json.at("command"));
  from_json(json, result);
  rename_in_cells(json, median_key(result), "median");
  std::visit([&](auto& body) { from_json(json, body); }, result.body);
  if (const auto* profile = std::get_if<Profile>(&result.body)) require_frames(profile->samples);
  if (const auto* replay = std::get_if<Replay>(&result.body)) require_sites(*replay);
  return result;
} catch (const Json::exception& error) {
  throw plain_error(error);
}

report::Report parse_saved_report(const std::string& text) try {
  report::Report report = report::parse_report(text);
  require_format(report.format);
  require_frames(report.samples);
  return report;
} catch (const Json::exception& error) {
  throw plain_error(error);
}

}  // namespace demi::lab
