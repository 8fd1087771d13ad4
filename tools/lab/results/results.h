// What each command finds. Every view is made from these records, so a saved result shows as a fresh one does. Members
// are named as their JSON keys, which docs/lab.md describes.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/host/process.h"
#include "tools/lab/results/exploration.h"
#include "tools/lab/results/profile.h"
#include "tools/lab/results/source.h"
#include "tools/report/recording.h"
#include "tools/report/schema.h"

namespace demi::lab {

using host::Words;
using host::operator+;  // NOLINT(misc-unused-using-decls)
using report::ClassTables;

struct Explanation {
  std::vector<report::Call> calls;
  std::vector<Source> sources;
};

struct Sites {
  int exit_status = 0;
  std::vector<report::Site> sites;
  // Compiles, deoptimizations and invalidations.
  std::vector<report::Decision> events{};
  std::vector<Source> sources{};
  std::string sort = "calls";
  // Whether the tables show only the first few sites.
  bool brief = false;
  // Sites that are not here: those past --top, and those of the JDK.
  uint64_t left_out = 0, library_left_out = 0;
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
  // It never ran.
  bool compiled_at_exit = false;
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
  // With a figure: "ok", "noisy" or "unsettled". Without: "crashed", "hung", "differs" or "unconfirmed". Then what is
  // wrong.
  std::string status = "ok";
  std::string problem;
  // The forms of call that the VM's events show.
  std::string used;

  bool has_failed() const { return status != "ok" && status != "noisy" && status != "unsettled"; }
};

// One cell's time as a multiple of another's.
struct Contrast {
  // Indexes of cells.
  size_t cell = 0, against = 0;
  // The interval is empty if the samples are too few to give one.
  std::optional<double> ratio{}, low{}, high{};
  // Or "faster" or "slower".
  std::string verdict = "indistinct";

  bool differs() const { return verdict != "indistinct"; }
};

// A cell, measured a second time, against itself.
struct Control : Contrast {
  std::vector<double> samples{};
};

struct Experiment {
  uint64_t seed = 0;
  int processes = 0;
  // Why sampling ended: "clear", "budget", "count" or "interrupt".
  std::string stopped;
  std::vector<Contrast> contrasts;
  Control control;
  // Sentences: what was found, and what could not be.
  Words findings, cautions;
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

// As demi lists it.
struct Strategy {
  std::string name;
  std::string description;
  // What its calls may be compiled as; empty is anything.
  Words forms;
};

struct Grid : Experiment {
  // All that demi had.
  std::vector<Strategy> strategies;
  std::vector<Cell> cells;
};

struct Variant : Measurement {
  std::string name;
  // One for each axis; empty for a flag that this VM does not take.
  Words values{};
  // Empty for demi; else the path of a java.
  std::string vm{};
  // Of a benchmark: what an empty one takes, the mean time that warming up took, and the processes in which it did
  // not end.
  std::optional<double> floor_ns{}, warm_up_ms{};
  int unsettled = 0;
  // The value of demi's --saved-code.
  std::string saved_code = "off";
};

struct Comparison : Experiment {
  // What is varied, by name.
  Words axes;
  std::vector<Variant> cells;
};

// Its samples are nanoseconds an operation, and its first axis is the benchmark.
struct Benchmarks : Comparison {};

inline constexpr int kAllSites = -1;

struct Replayed : Measurement {
  std::string strategy;
  // An index into the recording; or kAllSites, for their mean, weighted by their calls.
  int site = kAllSites;
};

struct Replay : Experiment {
  std::vector<Strategy> strategies;
  report::Recording recording;
  std::vector<Replayed> cells;
  // Flags for demi, and the command that checks them on the real program.
  Words advice;
  std::string check;
};

inline constexpr const char* kCommands[] = {"vtable",  "explain", "sites",  "asm",   "dispatch",
                                            "compare", "profile", "replay", "bench", "explore"};

struct Result {
  // In the order of kCommands.
  std::variant<ClassTables, Explanation, Sites, Disassembly, Grid, Comparison, Profile, Replay, Benchmarks, Exploration>
      body;
  std::string version{};
  std::string processor{};
  Words arguments{};
  // The load is the average of the minute before the start.
  std::string date{}, commit{}, jdk{};
  std::optional<double> load{};
  int cpus = 0;
  // False after an interrupt.
  bool complete = true;
  // Whether demi used saved profiles and code: "off", "on", or "varied" if the cells differ.
  std::string saved_code = "off";

  const char* command() const { return kCommands[body.index()]; }
};

std::string to_json_text(const Result& result);
// Throws std::runtime_error if the text is no result.
Result parse_result(const std::string& text);

}  // namespace demi::lab
