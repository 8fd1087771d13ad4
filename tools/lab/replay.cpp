// Recording a program's receivers, and timing them in generated loops. One process runs every site under one strategy.
#include "tools/lab/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/lab/loops.h"

namespace demi::lab {
namespace {

using report::RecordedSite;
using report::Recording;

constexpr int kMillisecondsPerSite = 2;

// Under a strategy that inlines nothing of its own, so that every call that some strategy would dispatch is seen.
Recording record(const Program& program) {
  host::TemporaryFolder folder;
  std::string file = folder / "recording.json";
  host::Outcome outcome =
      host::run({.words = Words{demi_path(), "--record-receivers=" + file, "--dispatch=vtable", "--jit-sync"} +
                          program.flags() + program.launch(),
                 .unless_interrupted = true});
  if (!host::exists(file)) throw demi_failure(outcome);
  Recording recording = report::parse_recording(host::read_file(file));
  recording.exit_status = outcome.status;
  if (recording.sites.empty() && outcome.status != 0) throw demi_failure(outcome);
  return recording;
}

Recording load(const std::string& file) {
  std::string text = host::read_file(file);
  try {
    return report::parse_recording(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(file + " holds no recording: " + error.what());
  }
}

void keep_hottest(Recording& recording, size_t most) {
  // A thread that opens a window may stop calling.
  std::erase_if(recording.sites, [](const RecordedSite& site) {
    return site.calls == 0 || report::sequence_of(site).size() < report::kWindowCalls;
  });
  if (recording.sites.size() > most) recording.sites.resize(most);
  if (!recording.sites.empty()) return;
  throw std::runtime_error(
      fmt::format("nothing to replay: no site dispatched {} calls in compiled code. The program is too short, or the "
                  "compiler binds "
                  "its hot calls early, so the strategy makes no difference to it",
                  report::kWindowCalls));
}

// What stands for a recorded class. Those with one target are subclasses of the first, whose method adds `target`.
struct StandIn {
  int target;
  int number;

  std::string name() const { return fmt::format("R{}_{}", target, number); }
  auto operator<=>(const StandIn&) const = default;  // NOLINT(modernize-use-nullptr)
};

std::vector<StandIn> stand_ins(const RecordedSite& site) {
  std::map<std::string, StandIn> latest;
  std::vector<StandIn> classes;
  for (const report::RecordedClass& receiver : site.receivers) {
    StandIn& known = latest.try_emplace(receiver.owner, StandIn{static_cast<int>(latest.size()) + 1, 0}).first->second;
    classes.push_back({known.target, known.number++});
  }
  return classes;
}

std::string loop_name(size_t site) { return fmt::format("site{}Loop", site); }

std::string source_of(const std::vector<RecordedSite>& sites) {
  std::set<StandIn> all;
  std::string loops, instances;
  for (size_t i = 0; i < sites.size(); ++i) {
    Words made;
    for (StandIn each : stand_ins(sites[i])) made.push_back("new " + all.insert(each).first->name() + "()");
    loops += fmt::format(
        "static int {0}({1}[] receivers, int x) {{ for ({1} each : receivers) x = each.step(x); return x; }}\n",
        loop_name(i), sites[i].call == "virtual" ? "DispatchLoop.Base" : "DispatchLoop.Stepper");
    instances += fmt::format(
        "new DispatchLoop.Recorded() {{ DispatchLoop.Base[] classes() {{ return new DispatchLoop.Base[] {{{}}}; }}\n"
        "int pass(DispatchLoop.Base[] receivers, int x) {{ return {}(receivers, x); }} }},\n",
        fmt::join(made, ", "), loop_name(i));
  }
  std::string classes;
  for (StandIn each : all) {
    classes +=
        each.number == 0
            ? fmt::format("class {} extends DispatchLoop.Base {{ public int step(int x) {{ return x + {}; }} }}\n",
                          each.name(), each.target)
            : fmt::format("class {} extends {} {{}}\n", each.name(), StandIn{each.target, 0}.name());
  }
  return fmt::format(
      "{}final class ReplayLoop {{\n{}public static void main(String[] args) throws Exception {{\n"
      "DispatchLoop.replay(new DispatchLoop.Recorded[] {{\n{}}}, args);\n}}\n}}\n",
      classes, loops, instances);
}

class Player {
 public:
  Player(const std::vector<RecordedSite>& sites, const ExperimentOptions& options)
      : sites_(sites), options_(options), loops_(source_of(sites)) {
    for (const RecordedSite& site : sites) {
      std::vector<uint8_t> sequence = report::sequence_of(site);
      std::vector<StandIn> classes = stand_ins(site);
      uint32_t& checksum = checksums_.emplace_back();
      for (uint8_t index : sequence) checksum += classes[index].target;
      files_.push_back(loops_.folder() / std::to_string(files_.size()));
      host::write_file(files_.back(), std::string(sequence.begin(), sequence.end()));
    }
  }

  // The cells of a strategy share each round's process. One that comes a second time, as the control does, gets
  // another.
  void time(Replayed& cell, int round) {
    auto& [run_round, unclaimed] = runs_[cell.strategy];
    if (run_round != round || !unclaimed.contains(cell.site)) unclaimed = run(cell);
    run_round = round;
    Measurement found = unclaimed.extract(cell.site).mapped();
    cell.used = found.used;
    if (found.has_failed()) return mark_failed(cell, found.status, found.problem);
    cell.samples.push_back(found.samples.at(0));
  }

 private:
  using BySite = std::map<int, Measurement>;

  BySite run(const Replayed& like) const {
    int milliseconds = kMillisecondsPerSite * static_cast<int>(sites_.size());
    Observation run =
        observe(like.flags + loops_.launch("ReplayLoop", kWarmPasses, milliseconds, files_), options_.timeout_seconds);
    std::vector<LoopTime> times = times_in(run.outcome.out);
    BySite found;
    Measurement overall;
    double total_ns = 0, calls = 0;
    for (size_t i = 0; i < sites_.size(); ++i) {
      Measurement& site = found[static_cast<int>(i)];
      if (check_outcome(site, run.outcome))
        confirm(site, run.require_report().events, loop_name(i), strategy_named(like.strategy).forms, false);
      if (!site.has_failed() && (i >= times.size() || static_cast<uint32_t>(times[i].checksum) != checksums_[i]))
        mark_failed(site, "differs", "the calls did not reach the recorded targets");
      if (site.has_failed()) {
        mark_failed(overall, site.status, site.problem);
        continue;
      }
      site.samples = {times[i].ns_per_call};
      total_ns += times[i].ns_per_call * static_cast<double>(sites_[i].calls);
      calls += static_cast<double>(sites_[i].calls);
    }
    if (!overall.has_failed()) overall.samples = {total_ns / calls};
    found[kAllSites] = overall;
    return found;
  }

  const std::vector<RecordedSite>& sites_;
  const ExperimentOptions& options_;
  Loops loops_;
  Words files_;
  std::vector<uint32_t> checksums_;
  std::map<std::string, std::pair<int, BySite>> runs_;
};

// As `compare` would take it.
Words words_of(const ProgramOptions& program) {
  Words words = (program.class_path.empty() ? Words{} : Words{"-cp", program.class_path}) + program.operands;
  return program.launch.empty() ? words : words + Words{"--"} + program.launch;
}

bool shapes_a_strategy(const std::string& flag) {
  return std::ranges::count(Words{"--pic-size", "--ic-miss", "--binary-search-classes", "--global-cache-slots"},
                            flag.substr(0, flag.find('='))) > 0;
}

}  // namespace

Replay replay(const ProgramOptions& program, const Launch& launch, const ReplayOptions& replay,
              const ExperimentOptions& options) {
  Replay result;
  for (const std::string& name : replay.strategies) {
    if (std::ranges::count(result.strategies, name, &Strategy::name) == 0)
      result.strategies.push_back(strategy_named(name));
  }
  if (result.strategies.empty()) result.strategies = registered_strategies();

  Words demi_flags;
  if (replay.from.empty()) {
    Program subject(program, launch);
    std::ranges::copy_if(subject.flags(), std::back_inserter(demi_flags), shapes_a_strategy);
    if (launch.saved_code == "on") demi_flags.emplace_back("--saved-code=on");
    result.recording = record(subject);
    result.recording.program = words_of(program);
  } else {
    demi_flags = program.launch;
    if (!program.operands.empty() || !std::ranges::all_of(demi_flags, [](auto& word) { return word.starts_with('-'); }))
      throw std::runtime_error("--from replays a recording, so name no program; only demi's flags may follow --");
    require_valid_flags({demi_flags});
    result.recording = load(replay.from);
  }
  keep_hottest(result.recording, replay.most_sites);
  if (host::interrupted()) return result;

  std::vector<Group> groups;
  for (int site = kAllSites; site < std::ssize(result.recording.sites); ++site) {
    groups.emplace_back();
    for (const Strategy& strategy : result.strategies) {
      groups.back().cells.push_back(result.cells.size());
      result.cells.push_back({{}, strategy.name, site});
      result.cells.back().flags = loop_flags(strategy.name, "off") + demi_flags;
    }
  }
  Player player(result.recording.sites, options);
  run_experiment(result, options, groups, [&](Replayed& cell, int round) {
    if (round > 0) player.time(cell, round);
  });
  advise(result);
  return result;
}

}  // namespace demi::lab
