// What `dispatch` and `replay` share: demi's strategies, and timing a loop of DispatchLoop.java under one of them.
#pragma once

#include "tools/lab/experiment.h"

namespace demi::lab {

// All that demi has, by name.
const std::vector<Strategy>& registered_strategies();
// Throws std::runtime_error if demi has none of that name.
const Strategy& strategy_named(const std::string& name);

// So that a loop is compiled once, at a known moment, and nothing binds its call early.
Words loop_flags(const std::string& strategy, const std::string& inlining);

// Before demi times a loop. The first whole passes can still fail a guess that the short ones led to.
inline constexpr int kWarmPasses = 3;

// DispatchLoop.java, compiled.
class Loops {
 public:
  // With more source text beside it, whose classes are not public.
  explicit Loops(const std::string& generated = "");

  // For a VM, after its flags.
  Words launch(const std::string& main_class, int warm_passes, int milliseconds, const Words& arguments) const;
  const host::TemporaryFolder& folder() const { return folder_; }

 private:
  ProgramOptions write_sources(const std::string& generated) const;

  host::TemporaryFolder folder_;
  Program program_;
};

struct LoopTime {
  int32_t checksum;
  double ns_per_call;
};
// One for each loop of a process; or none, if it printed something else.
std::vector<LoopTime> times_in(const std::string& output);

// Reads from a timed run's events what the call in the method `loop` had become. The cell fails if that is none of the
// `forms`, or was inlined against its flags, or changed while it was timed.
void confirm(Measurement& cell, const std::vector<report::Decision>& events, const std::string& loop,
             const Words& forms, bool may_inline);

}  // namespace demi::lab
