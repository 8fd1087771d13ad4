#include "tools/lab/profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/lab/launched_module.h"
#include "tools/lab/profile/findings.h"
#include "tools/lab/profile/hot_spots.h"

namespace demi::lab {
namespace {

// Whether a class was loaded from outside the JDK, or the JDK's own program has run.
bool has_begun(const report::Report& report) {
  auto loads_from_file = [](const report::Decision& event) {
    return event.kind == "class-loaded" && event.reason.starts_with("file:");
  };
  auto is_of_program = [](const report::Place& frame) { return !frame.library && !frame.klass.empty(); };
  return std::ranges::any_of(report.events, loads_from_file) ||
         std::ranges::any_of(report.samples.frames, is_of_program);
}

}  // namespace

Profile profile_of(report::Report report, const ProfileOptions& options) {
  Profile profile;
  profile.top = options.top;
  profile.samples = std::move(report.samples);
  for (const report::SampledStack& stack : profile.samples.stacks) {
    profile.total += stack.count;
    if (is_in_program(profile.samples, stack)) profile.in_program += stack.count;
  }
  profile.activities = activities_of(profile.samples);
  profile.methods = hot_methods(profile.samples);
  profile.lines = hot_lines(profile.samples, options.with_library);
  profile.calls = hot_calls(profile.samples, report.events);
  profile.findings = findings_of(profile, report.events);
  return profile;
}

Profile take_profile(const Program& program, const ProfileOptions& options) {
  // A --sample=HZ among the user's flags comes later, and wins.
  Observation run = observe(Words{"--sample"} + program.flags() + program.launch(), 0, /*shares_streams=*/true);
  if (!run.report)
    throw std::runtime_error(fmt::format("demi ended with status {} and left no samples", run.outcome.status));
  adopt_launched_module(*run.report, program.launch());

  int status = host::interrupted() ? 0 : run.outcome.status;
  if (status != 0 && !has_begun(*run.report))
    throw std::runtime_error(fmt::format("demi ended with status {} before the program began", status));

  Profile profile = profile_of(*std::move(run.report), options);
  profile.exit_status = status;
  profile.elapsed_ns = run.outcome.elapsed_ns;
  std::span<const HotLine> lines = shown(profile, profile.lines);
  std::vector<report::Place> quoted(lines.begin(), lines.end());
  quoted.insert(quoted.end(), profile.findings.begin(), profile.findings.end());
  profile.sources = program.sources_of(quoted);
  return profile;
}

}  // namespace demi::lab
