// From a replay's measurements to flags. It advises a change only where the difference has been shown.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "jit/options.h"
#include "tools/lab/experiment.h"
#include "tools/lab/replay.h"
#include "tools/lab/results/ranking.h"

namespace demi::lab {
namespace {

// `compare` times every combination of them.
constexpr size_t kMostSiteFlags = 3;

std::string quoted(const std::string& word) {
  auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

// Of a strategy against the fastest at a site, if it has been shown to be slower.
const Contrast* loss_of(const Replay& replay, int site, const std::string& strategy) {
  for (const Replayed* cell : ranking_at(replay, site)) {
    const Contrast* contrast = contrast_of(replay, *cell);
    if (cell->strategy == strategy && contrast != nullptr && contrast->verdict == "slower") return contrast;
  }
  return nullptr;
}

// "File.java:21=poly" for the sites at which `chosen` is slower than another, those that would save most first.
Words site_choices(const Replay& replay, const std::string& chosen) {
  std::multimap<double, std::string, std::greater<>> by_saving;
  std::set<std::pair<std::string, int>> lines;
  for (int number = 0; number < std::ssize(replay.recording.sites); ++number) {
    const report::RecordedSite& site = replay.recording.sites[number];
    // A flag names a line, and the hottest site on it decides.
    bool can_be_named = !site.file.empty() && site.line > 0 && lines.emplace(site.file, site.line).second;
    const Contrast* contrast = loss_of(replay, number, chosen);
    if (!can_be_named || contrast == nullptr) continue;
    const Replayed &slow = replay.cells[contrast->cell], &fast = replay.cells[contrast->against];
    by_saving.emplace((*slow.median - *fast.median) * static_cast<double>(site.calls),
                      fmt::format("{}:{}={}", site.file, site.line, fast.strategy));
  }
  Words choices;
  for (const auto& [saving, choice] : by_saving) {
    if (choices.size() < kMostSiteFlags) choices.push_back(choice);
  }
  return choices;
}

}  // namespace

void advise(Replay& replay) {
  std::vector<const Replayed*> leaders = leaders_at(replay, kAllSites);
  if (leaders.empty()) return;
  Words names;
  for (const Replayed* leader : leaders) names.push_back(leader->strategy);
  replay.findings.push_back(
      names.size() == 1 ? "Over all these sites, " + names[0] + " is the fastest."
                        : fmt::format("Over all these sites, {} cannot be told apart.", fmt::join(names, ", ")));

  const std::string usual = jit::Options().dispatch;
  const Contrast* loss = loss_of(replay, kAllSites, usual);
  std::string chosen = usual;
  if (loss != nullptr) {
    chosen = names[0];
    double calls = 0;
    for (const report::RecordedSite& site : replay.recording.sites) calls += static_cast<double>(site.calls);
    double saved_ns = (*replay.cells[loss->cell].median - *leaders[0]->median) * calls;
    replay.findings.push_back(fmt::format("The default, {}, takes {} times as long as {}: {:.3g} ms more for the run.",
                                          usual, ratio_text(*loss), chosen, saved_ns / 1e6));
  } else if (std::ranges::count(replay.strategies, usual, &Strategy::name) == 0) {
    chosen = names[0];
  }

  Words check{"demi-lab", "compare"};
  Words choices = site_choices(replay, chosen);
  if (chosen != usual) replay.advice.push_back("--dispatch=" + chosen);
  // With nothing to advise, the default is held against the best of the others.
  std::string rival = chosen;
  for (const Replayed* cell : ranking_at(replay, kAllSites)) {
    if (rival == usual && choices.empty()) rival = cell->strategy;
  }
  if (rival != usual) check = check + Words{"--vary", "dispatch=" + usual + "," + rival};
  for (const std::string& choice : choices) {
    replay.advice.push_back("--dispatch-at=" + choice);
    check = check + Words{"--vary", "dispatch-at=default," + choice};
  }
  check = check + (replay.recording.program.empty() ? Words{"--", "PROGRAM"} : replay.recording.program);
  std::ranges::transform(check, check.begin(), quoted);
  replay.check = fmt::format("{}", fmt::join(check, " "));
}

}  // namespace demi::lab
