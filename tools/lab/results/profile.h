// What demi-lab profile finds. Each count is of samples, and docs/profile.md describes the fields.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tools/lab/results/source.h"

namespace demi::lab {

struct Share {
  std::string name;
  uint64_t count = 0;
};

struct HotMethod : report::Place {
  // In its own code, and with all that it calls.
  uint64_t self = 0, total = 0;
  // Of `self`, by tier or "inlined", the largest first.
  std::vector<Share> tiers{};
};

struct HotLine : report::Place {
  uint64_t self = 0;
  // In the library, called from this line.
  uint64_t in_library = 0;

  uint64_t cost() const { return self + in_library; }
};

struct HotCall : report::Place {
  // In the call itself: testing classes, finding the target and entering it.
  uint64_t overhead = 0;
  // That, and the callee's own code, with what was inlined into it if it is really called. Then all that is beneath.
  uint64_t self = 0, total = 0;
  // The methods that it was seen to call, the costliest first.
  std::vector<Share> targets{};
  // The rest is of the code in which the call took most time. This is "interpreted" or a dispatched event's choice.
  std::string dispatch{};
  // The classes that were tested or cached.
  std::vector<std::string> classes{};
  // Whether that code inlined the callee, and why not.
  bool inlined = false;
  std::string reason{};
};

struct Finding : report::Place {
  std::string kind;
  std::string problem;
  std::string advice;
};

struct Profile {
  int exit_status = 0;
  int64_t elapsed_ns = 0;
  // How many rows each table shows; zero is all.
  uint64_t top = 0;
  // Of all threads, and the part of it that has a Java stack and is neither the collector's nor the compiler's.
  uint64_t total = 0, in_program = 0;
  // Each of these is sorted, the costliest first.
  std::vector<Share> activities;
  std::vector<HotMethod> methods;
  std::vector<HotLine> lines;
  std::vector<HotCall> calls;
  std::vector<Finding> findings;
  std::vector<Source> sources;
  report::Samples samples;
};

// The rows that a table shows.
template <typename Row>
std::span<const Row> shown(const Profile& profile, const std::vector<Row>& rows) {
  return std::span(rows).first(profile.top == 0 || profile.top > rows.size() ? rows.size() : profile.top);
}

// With fewer looks at the stacks, a share may be wrong by more than ten points.
inline constexpr uint64_t kLeastLooks = 100;

inline double fraction(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace demi::lab
