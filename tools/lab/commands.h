// The lab's commands. Each throws std::runtime_error, with a message for the user, if it has no result.
#pragma once

#include <functional>

#include "tools/lab/program.h"

namespace demi::lab {

ClassTables show_vtable(const Program& program);
Explanation explain(const Program& program);
// `where` is "File.java:21" or "Class.method".
Disassembly disassemble(const Program& program, const std::string& where);

inline constexpr int kMostProcesses = 1000;
inline constexpr double kDefaultBudgetSeconds = 20;

double steady_seconds();

struct ExperimentOptions {
  uint64_t seed = 1;
  // For each cell; zero is as many as it takes.
  int processes = 0;
  // For each process.
  unsigned timeout_seconds = 60;
  // For the whole experiment. The default gives way to the fewest processes that can show a difference.
  std::optional<double> budget_seconds{};
  // Sampling ends once every figure, and every difference that has not been found, is known to within this.
  double precision_percent = 5;
  std::function<double()> clock = steady_seconds;
};

// An empty list is the default.
struct GridOptions {
  bool quick = false;
  bool without_java = false;
  Words strategies, calls, inlining, orders;
  std::vector<int> receivers;
};
Grid measure_dispatch(const GridOptions& grid, const Words& demi_flags, const ExperimentOptions& options);

struct CompareOptions {
  // Each is "flag=value,value".
  Words varied;
  bool with_java = false;
  // Each is another java, or its JDK.
  Words peers;
  // A regular expression for the text that may differ in each line of output.
  std::string ignored;
};
Comparison compare(const Program& program, const CompareOptions& comparison, const ExperimentOptions& options);

struct BenchOptions {
  // Empty: those that look like benchmarks.
  Words methods;
  // For each process, which ends between them once it is steady.
  double least_seconds = 0.5, most_seconds = 5;
};
Benchmarks run_benchmarks(const Program& program, BenchOptions bench, const CompareOptions& comparison,
                          const ExperimentOptions& options);

}  // namespace demi::lab
