// Thresholds of the loop passes.
#pragma once

#include <cstddef>

// clang-format off
namespace demi::tunables {

inline constexpr double kNarrowedRuns = 8;  // A loop with a long counter must go round this often to repay its strips.
inline constexpr size_t kPartitionedNodes = 120;  // The largest loop that is worth a copy to be rid of one test.
inline constexpr double kPartitionedRuns = 12;  // A loop must go round this often to repay the start of a second one.
inline constexpr double kLeastPartShare = 1e-4;  // Of its iterations, that each part is thought to get.
inline constexpr int kPartitionRounds = 2;  // So many tests may leave a loop: enough for both edges of an array.
inline constexpr int kJammedIterations = 4;  // So many floating additions can be under way at once.
inline constexpr size_t kJammedNodes = 80;  // A larger nest has enough other work to do while it waits for a sum.
inline constexpr double kJammedRuns = 12;  // The processor overlaps shorter inner loops by itself.
inline constexpr double kPromotedRuns = 6;  // A loop that goes round less often may well not run at all, which fails a guess.
inline constexpr double kReducedVectorRounds = 3;  // Whole vectors that a loop must usually fill to repay folding them into one value.
inline constexpr double kAlignedVectors = 32;  // With two more for each lane: those that a loop must store to repay aligning them.
inline constexpr size_t kLoopConstants = 4;  // More would take the registers that a loop's own values need.
inline constexpr size_t kVectorizedNodes = 200;  // A larger loop would keep most of its vectors in the frame.
inline constexpr size_t kSharedIndexes = 8;  // Of a loop, that a later access may share: more would not stay in registers.
inline constexpr int kFusingDistance = 16;  // Nodes that a value may move down past, to join its user.

}  // namespace demi::tunables
// clang-format on
