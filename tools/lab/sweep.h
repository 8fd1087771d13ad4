// What compare and bench share: the cells that --vary and --java stand for, their processes, and what is found.
#pragma once

#include <regex.h>

#include <map>

#include "tools/lab/experiment.h"

namespace demi::lab {

// "1,2", or with ranges among them: "1..4", "10..50+10", "16m..1gx4".
Words values_of(const std::string& list);

// Sets the axes and the cells: every combination for each of `benchmarks`, or once if there are none. Throws
// std::runtime_error if a flag or a java is refused.
void lay_out(Comparison& comparison, const Program& program, const CompareOptions& options, const Words& benchmarks);

// The benchmark and the properties, which choose the work; other flags only choose how it is done.
Words workload_of(const Comparison& comparison, const Variant& cell);
// The cells that do the same work, and those that differ only in one choice of work.
std::vector<Group> groups_of(const Comparison& comparison);

// The cell's VM and all its flags.
Words vm_command(const Program& program, const Variant& cell);

void add_findings(Comparison& comparison);

// Holds each run's output against that of the first run with the same key.
class Agreement {
 public:
  explicit Agreement(const std::string& ignored);
  Agreement(const Agreement&) = delete;
  ~Agreement() { regfree(&ignored_); }

  // Marks the cell if the run failed or differs, and says whether all was well.
  bool check(Variant& cell, const host::Outcome& outcome, const Words& key = {});
  std::string without_ignored(const std::string& line) const;

 private:
  struct FirstRun {
    std::string name;
    Words lines;
  };

  regex_t ignored_;
  std::map<Words, FirstRun> first_runs_;
};

}  // namespace demi::lab
