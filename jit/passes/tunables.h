// The thresholds of the optimizing passes.
#pragma once

#include <cstddef>

namespace demi::jit::tunables {

// How many blocks and accesses one load may look back through.
inline constexpr int kLoadSearchSteps = 160;

// The largest block that is copied to decide its test early, and how many tests in a row may be decided so.
inline constexpr size_t kThreadedBlockNodes = 8;
inline constexpr int kThreadingRounds = 4;
// In a hot loop, it is also copied for a second way in that has this share of the iterations.
inline constexpr double kSplitShare = 0.25;

// The most that is copied in front of one loop, and how deep a nest of loops may vanish so.
inline constexpr size_t kPeeledNodes = 200;
inline constexpr size_t kPeeledIterations = 8;
inline constexpr int kPeelingRounds = 2;

// Objects inside objects come apart one level in each round.
inline constexpr int kEscapeRounds = 6;
inline constexpr int kVirtualArrayLength = 16;
// An allocation moves to where its object escapes if it then runs at most this often, as a share of before.
inline constexpr double kEscapeShare = 0.9;

// A value that leaves a loop holds a register all through it, so it must be needed on this share of the iterations; and
// a check must also run this often for each entry.
inline constexpr double kHoistedShare = 0.2;
inline constexpr double kHoistedGuardRuns = 1.5;
// The same for a range check, whose predicate costs more than the check.
inline constexpr double kPredicatedShare = 0.2;
inline constexpr double kPredicatedRuns = 3;
// The most nodes that a loop may run between two polls: a millisecond or two, or some tens if most miss the cache.
inline constexpr int kUnpolledNodes = 1 << 21;
// A loop that usually runs less than this share of that is guessed never to run more, which costs less than strips do.
inline constexpr double kShortLoopShare = 1.0 / 16;

// A branch becomes a conditional move if its rarer side has this share, and both sides together are this small.
inline constexpr double kUnpredictableShare = 0.15;
inline constexpr size_t kSpeculatedNodes = 4;
inline constexpr size_t kSelectsPerBranch = 3;

// A loop is unrolled at most this many times, to at most this size, and only if it then still goes round this often.
inline constexpr int kUnrollFactor = 4;
inline constexpr size_t kUnrolledNodes = 80;
inline constexpr double kUnrolledRounds = 6;
// How many whole vectors a loop must usually fill.
inline constexpr double kVectorRounds = 2;

}  // namespace demi::jit::tunables
