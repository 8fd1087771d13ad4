// Hands out pieces of a region and takes them back. It touches none of that memory, and its user does the locking.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "runtime/base/address_space.h"

namespace demi {

class Ranges {
 public:
  explicit Ranges(Region region) : region_(region), top_(region.begin) {}

  // From the smallest hole that is large enough, or else from the top. Zero if there is no room, or if the top
  // would pass the limit.
  uintptr_t take(size_t bytes, uintptr_t limit = UINTPTR_MAX);
  void give_back(Region piece);

  // Everything that has ever been handed out lies in it.
  Region touched() const { return {region_.begin, top_}; }
  size_t used() const { return used_; }

 private:
  void add_hole(Region hole);
  void remove_hole(Region hole);

  Region region_;
  uintptr_t top_;
  size_t used_ = 0;
  // No two holes touch. Each is in both: as its beginning and end, and as its size and beginning.
  std::map<uintptr_t, uintptr_t> by_address_;
  std::set<std::pair<size_t, uintptr_t>> by_size_;
};

}  // namespace demi
