// The check of the order of locks.
#include "runtime/base/locks.h"

#include <gtest/gtest.h>

namespace demi {
namespace {

TEST(LockOrder, RefusesAnEarlierOrEqualRank) {
  note_locking(Rank::kBootClasses, true);
  note_locking(Rank::kHierarchy, false);
  EXPECT_DEATH(note_locking(Rank::kStop, false), "rank 2 is taken under");
  EXPECT_DEATH(note_locking(Rank::kHierarchy, false), "is taken under");
  EXPECT_DEATH(note_locking(Rank::kInlineCaches, true), "is taken under");
  note_locking(Rank::kBootClasses, true);
  for (Rank rank : {Rank::kBootClasses, Rank::kHierarchy, Rank::kBootClasses}) note_unlocking(rank);
  note_locking(Rank::kStop, false);
  note_unlocking(Rank::kStop);
}

}  // namespace
}  // namespace demi
