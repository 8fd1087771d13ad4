// What each command finds. Every view is made from these records, so a saved result shows as a fresh one does. Members
// are named as their JSON keys, which docs/lab.md describes.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/host/process.h"
#include "tools/report/schema.h"

namespace demi::lab {

using host::Words;
using host::operator+;  // NOLINT(misc-unused-using-decls)
using report::ClassTables;

struct Source {
  std::string file;
  std::vector<std::string> lines;
};

struct Explanation {
  std::vector<report::Call> calls;
  std::vector<Source> sources;
};

struct Sites {
  int exit_status = 0;
  std::vector<report::Site> sites;
  // Compiles, deoptimizations and invalidations.
  std::vector<report::Decision> events;
  std::vector<Source> sources;
};

struct MachineInstruction {
  uint64_t address = 0;
  std::string bytes;
  std::string text;
  std::string file;
  int line = -1;
};

struct Listing {
  std::string title;
  std::string tier;
  std::vector<MachineInstruction> instructions;
};

struct Disassembly {
  std::vector<Listing> listings;
  std::vector<Source> sources;
};

// One configuration of an experiment.
struct Measurement {
  Words flags;
  // One for each process.
  std::vector<double> samples;
  // Of the samples; empty if there are none.
  std::optional<double> median, low, high;
  // "ok", "crashed", "hung", "differs" or "unconfirmed"; then what happened.
  std::string status = "ok";
  std::string problem;
  // The forms of call that the VM's events show.
  std::string used;

  bool is_ok() const { return status == "ok"; }
};

struct Experiment {
  uint64_t seed = 0;
  int processes = 0;
  // False after Ctrl-C.
  bool complete = true;
  std::vector<std::string> findings;
};

struct Cell : Measurement {
  std::string strategy;
  std::string call;
  std::string inlining;
  int receivers = 1;
  std::string order;
  // From a separate run.
  uint64_t calls = 0, hits = 0, misses = 0;
};

struct Grid : Experiment {
  std::vector<Cell> cells;
};

struct Variant : Measurement {
  std::string name;
};

struct Comparison : Experiment {
  std::vector<Variant> cells;
};

inline constexpr const char* kCommands[] = {"vtable", "explain", "sites", "asm", "dispatch", "compare"};

struct Result {
  // In the order of kCommands.
  std::variant<ClassTables, Explanation, Sites, Disassembly, Grid, Comparison> body;
  std::string version{};
  std::string processor{};
  Words arguments{};

  const char* command() const { return kCommands[body.index()]; }
};

std::string to_json_text(const Result& result);
// Throws std::runtime_error if the text is no result.
Result parse_result(const std::string& text);

}  // namespace demi::lab
