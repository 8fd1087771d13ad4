// One run's report and journal, joined by method and by compilation. Methods are known by name, as in the report, so
// those of namesakes count as one.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/lab/results/exploration.h"
#include "tools/report/journal_schema.h"

namespace demi::lab {

struct MethodDetails {
  std::string bytecode;
  // By offset: the samples there, and in what is inlined there.
  std::map<int, uint64_t> samples;
};

// A row of an inlining tree.
struct TreeRow {
  int origin = 0;
  std::string kind;
  // A method, or -1.
  int callee = -1;
  std::string choice;
  std::vector<std::string> classes;
  std::string reason;
  uint64_t count = 1;
};

struct CompilationDetails : report::JournalCompilation {
  // In the order of the bytecode, each call before those that it brought in. Its origins are among the code's.
  std::vector<TreeRow> tree;
  // By offset.
  std::map<size_t, uint64_t> samples;
};

struct RunIndex {
  // Without parts.
  Exploration result;
  // Parallel to the result's.
  std::vector<MethodDetails> methods;
  std::vector<CompilationDetails> compilations;
  std::vector<report::CodeName> stub_names;
};

RunIndex index_run(const report::Report& report, report::Journal journal);

}  // namespace demi::lab
