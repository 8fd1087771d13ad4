// The young collection: it does with each live object what its block's Fate says. What is left in the blocks is dead.
#pragma once

#include <span>
#include <vector>

#include "runtime/heap/promoter.h"

namespace demi {

struct Scavenged {
  // The first part of the space that was given. It holds objects and zeros.
  Region survivors;
  size_t copied_bytes;
  // Those of them that had survived before.
  size_t aged_bytes;
};

// `cards` are those that were dirty, and there is a worker for each promoter. What finds no room in `to_space` is
// promoted, and if that is empty the large objects are too. A large object that lives is left kSurvivor or kOld.
Scavenged scavenge(std::span<const Card> cards, std::span<Promoter> promoters, Region to_space);

}  // namespace demi
