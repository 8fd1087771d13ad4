// What `explore` finds: an index of a run, and packed parts that the page unpacks only as it shows them. A part is
// named by its index, or by kLeftOut.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/report/schema.h"

namespace demi::lab {

inline constexpr int kLeftOut = -1;

struct ExploredMethod : report::Place {
  // Its own, inlined or not.
  uint64_t samples = 0;
  // Parts: the bytecode of its class, and the lines of its file.
  int bytecode = kLeftOut;
  int source = kLeftOut;
};

struct ExploredCompilation {
  uint32_t number = 0;
  int method = 0;
  std::string tier;
  int loop_bci = -1;
  bool refused = false;
  std::string reason;
  // When it ended.
  int64_t time_ns = 0;
  int64_t duration_ns = 0;
  // In its code, with what is inlined.
  uint64_t samples = 0;
  std::vector<int> inlined{};
  // Parts: its inlining tree and its instructions, and its graphs.
  int code = kLeftOut;
  int graphs = kLeftOut;
};

// A collection, an invalidation, or the first of `count` deoptimizations for one reason at one place.
struct TimelineEvent {
  std::string kind;
  int64_t time_ns = 0;
  int64_t duration_ns = 0;
  uint32_t compilation = 0;
  std::string choice;
  std::string reason;
  uint64_t count = 1;
  // As in the journal. The last is where it happened.
  std::vector<int> origins{};
};

struct Exploration {
  int exit_status = 0;
  int64_t duration_ns = 0;
  // Those of the program, which `profile`'s shares are of too.
  uint64_t samples = 0;
  std::vector<ExploredMethod> methods;
  std::vector<ExploredCompilation> compilations;
  std::vector<TimelineEvent> timeline;
  // Sentences: what is left out, and how to get it.
  std::vector<std::string> notes;
  // Each is JSON, compressed by zlib and written in base 64.
  std::vector<std::string> parts;
};

}  // namespace demi::lab
