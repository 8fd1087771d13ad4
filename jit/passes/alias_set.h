// Which memory a node may write, in a form that is quick to add up over blocks and loops.
#pragma once

#include <bitset>

#include "jit/ir/graph.h"

namespace demi::jit {

// A set of aliases that may hold more than was put in it.
class AliasSet {
 public:
  void add_writes_of(const Node& node) {
    if (writes_anything(node)) {
      bits_.set();
    } else if (node.has(kWrites)) {
      bits_.set(bit_of(node.alias()));
    }
  }
  void add(const AliasSet& other) { bits_ |= other.bits_; }
  bool may_hold(Alias alias) const { return bits_.test(bit_of(alias)); }

  static bool writes_anything(const Node& node) {
    return node.has(kBarrier) || (node.has(kWrites) && node.alias() == kAnyMemory);
  }

 private:
  // A prime, so that the arrays and the evenly spaced fields of one class each get their own bit.
  static constexpr size_t kBits = 251;
  static size_t bit_of(Alias alias) { return alias % kBits; }

  std::bitset<kBits> bits_;
};

}  // namespace demi::jit
