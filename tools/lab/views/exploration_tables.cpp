// The tables of explore: a taste of what its page holds.
#include <fmt/format.h>

#include <algorithm>

#include "tools/lab/views/names.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

constexpr size_t kShownMethods = 10;
constexpr size_t kMostName = 72;

struct Row {
  const ExploredMethod* method;
  size_t compilations = 0;
  size_t inlined_into = 0;
};

std::vector<Row> hottest_first(const Exploration& run) {
  std::vector<Row> rows;
  for (const ExploredMethod& method : run.methods) rows.push_back({&method});
  // A stored result may be damaged.
  auto row_of = [&](int index) -> Row& {
    if (static_cast<size_t>(index) >= rows.size()) throw std::runtime_error("a compilation names no method");
    return rows[index];
  };
  for (const ExploredCompilation& compilation : run.compilations) {
    ++row_of(compilation.method).compilations;
    for (int inlined : compilation.inlined) ++row_of(inlined).inlined_into;
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.method->samples; });
  return rows;
}

}  // namespace

View view_of(const Exploration& run) {
  using std::to_string;
  Table hottest{
      fmt::format("Hottest of {} methods, with {} compilations and {} samples in {:.2f} s", run.methods.size(),
                  run.compilations.size(), run.samples, static_cast<double>(run.duration_ns) / 1e9),
      {"self", "compilations", "inlined into", "method"}};
  Table records{"", {"class", "method", "descriptor", "file", "samples", "compilations", "inlined_into"}};
  for (const auto& [method, compilations, inlined_into] : hottest_first(run)) {
    records.rows.push_back({method->klass, method->method, method->descriptor, method->file, to_string(method->samples),
                            to_string(compilations), to_string(inlined_into)});
    if (method->samples == 0 || hottest.rows.size() == kShownMethods) continue;
    hottest.rows.push_back(
        {fmt::format("{:.1f}%", 100 * fraction(method->samples, run.samples)), to_string(compilations),
         to_string(inlined_into),
         clipped(short_method(method->klass, signature(method->method, method->descriptor)), kMostName)});
  }
  return {{hottest, sentences("Left out of the page", run.notes), failure_of(run.exit_status)}, records};
}

}  // namespace demi::lab
