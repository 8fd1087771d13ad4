// The header of the one loop that stands for several with side entries (see flow_map.h). Each way to it brings the
// offset at which to go on, and the frame there.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "jit/frontend/builder.h"
#include "jit/frontend/frame.h"

namespace demi::jit {

class LoopSelector {
 public:
  struct Target {
    int bci;
    double frequency;
  };
  using Go = std::function<void(int bci, Slots slots)>;

  // The targets ascend.
  LoopSelector(Builder& builder, Method& method, int entry_bci, std::vector<Target> targets);

  // The values that the selector takes: on the way into the loop, and on a way back.
  Slots enter(const Slots& slots) const { return go_to(kEntry, slots); }
  Slots go_to(int bci, const Slots& slots) const;
  // Branches on those values, and calls `go` in each branch, which it must end.
  void choose(const Slots& values, const Go& go) { choose(targets_, values, go); }

 private:
  static constexpr int kEntry = -1;

  // One of the values. A slot has one for each type that it has at a target, and the ways that lack it bring a zero.
  // The entry has its own, so that none is the same on all ways: a pass could then lift a use of it out of the loop,
  // above the cast that one of the ways has made.
  struct Lane {
    bool is_entry;
    size_t slot;
    Type type;

    bool operator<(const Lane& other) const {
      return std::tie(is_entry, slot, type) < std::tie(other.is_entry, other.slot, other.type);
    }
  };

  std::vector<Type> types_at(int target) const;
  void choose(std::span<const Target> targets, const Slots& values, const Go& go);

  Builder& b_;
  Method& method_;
  int entry_bci_;
  std::vector<Target> targets_;
  // The offset comes before them.
  std::set<Lane> lanes_;
};

}  // namespace demi::jit
