// Exact counts at call sites, for --count-sites. Every tier counts into the same record.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/records/class.h"

namespace demi {

inline bool counting_sites = false;

struct SiteCounts {
  struct Receiver {
    // Null for those of this name that have been unloaded.
    const Class* klass;
    std::string name;
    uint64_t count;
  };
  const Method* method;
  int bci;
  uint64_t calls = 0;
  // Of the inline cache, or of the class tests in the caller. Calls that meet neither count as neither.
  uint64_t hits = 0;
  uint64_t misses = 0;
  std::vector<Receiver> receivers{};
};

// The record of an invoke instruction, made on first use, below 2 GiB.
SiteCounts& site_counts(const Method& method, int bci);
// Counts one call, after its receiver has passed the null check. `receiver` is null for a static or dynamic call.
enum class Outcome : uint8_t { kUntested, kHit, kMiss };
void count_call(SiteCounts& site, const Class* receiver, Outcome outcome = Outcome::kUntested);
// A miss that deoptimizes: the interpreter then counts the call.
void count_miss(SiteCounts& site);
// A call that was counted as a hit has missed.
void recount_as_miss(SiteCounts& site);
std::vector<SiteCounts> all_site_counts();

// If set, it is shown each site of a class that is being unloaded, with the world stopped.
inline void (*before_site_is_lost)(const SiteCounts& site) = nullptr;

}  // namespace demi
