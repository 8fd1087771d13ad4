#include "tools/lab/explore.h"

#include <fmt/format.h>

#include "tools/lab/explorer/budget.h"
#include "tools/lab/explorer/run_index.h"
#include "tools/lab/launched_module.h"

namespace demi::lab {
namespace {

constexpr double kMegabyte = 1e6;
// The journal may be this much larger than the page: it is not compressed, and the VM cannot know what will be hot.
constexpr size_t kJournalFactor = 8;

}  // namespace

Exploration explore(const Program& program, const ExploreOptions& options) {
  host::TemporaryFolder folder;
  auto most_bytes = static_cast<size_t>(options.most_megabytes * kMegabyte);
  Words flags{"--sample", "--journal=" + folder / "journal.json",
              fmt::format("--journal-limit={}", most_bytes * kJournalFactor)};
  for (const std::string& name : options.kept) flags.push_back("--journal-keep=" + name);
  Observation run = observe(flags + program.flags() + program.launch(), 0, /*shares_streams=*/true);
  if (!run.report || !host::exists(folder / "journal.json"))
    throw std::runtime_error(fmt::format("demi ended with status {} and left nothing to explore", run.outcome.status));
  adopt_launched_module(*run.report, program.launch());

  RunIndex index = index_run(*run.report, report::parse_journal(host::read_file(folder / "journal.json")));
  index.result.exit_status = host::interrupted() ? 0 : run.outcome.status;
  std::vector<Source> sources = program.sources_of(index.result.methods);
  return fill_page(std::move(index), sources, most_bytes, options.kept);
}

}  // namespace demi::lab
