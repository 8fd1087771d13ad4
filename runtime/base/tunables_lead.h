#pragma once

#include <cstddef>
#include <cstdint>

namespace demi::tunables {
// clang-format off
inline constexpr double kSavedRegisterFrequency = 0.5;  // A register that must be saved first beats a slot in a block that runs this often for each call.
inline constexpr double kSurvivalFrequency = 2;  // And beats storing a value round a call that is made this often.
inline constexpr double kRotatedRounds = 2.5;  // A loop that goes round less often does not repay the jump into its middle.
inline constexpr double kDominantCase = 0.5;  // A case with this share of a switch is tested before all others.
inline constexpr double kJumpTableBits = 2.9;  // Choosing a case tells this much, so that a tree would take about as many comparisons.
inline constexpr int64_t kJumpTableSparseness = 8;  // A table may have this many entries for each range of keys.
inline constexpr double kPatternedShare = 0.35;  // If so many keys are changes that their history foretells, comparisons are predicted and a table is not.
inline constexpr double kUnswitchedShare = 0.5;  // Of the iterations, that must make an invariant test for it to be worth copies of the loop.
inline constexpr double kUnswitchedRounds = 8;  // A loop that goes round less often saves too few tests.
inline constexpr size_t kUnswitchedNodes = 160;  // In a larger loop, a test that is always predicted costs nothing worth a copy.
inline constexpr int kUnswitchingRounds = 2;  // Each round may multiply the copies.
inline constexpr double kThreadedFrequency = 0.1;  // A path that runs less often gets no copy of a merge for what its own tests have proved.
inline constexpr size_t kThreadedHotNodes = 16;  // The same as kThreadedBlockNodes, for a path that runs several times in each call.
inline constexpr double kHotPathFrequency = 4;  // So many times.
inline constexpr size_t kRecursiveBytes = 120;  // A recursive method is copied into itself as often as fits in this, and at least once.
inline constexpr size_t kMostRecursiveCopies = 3;  // Each level of copies halves the calls, and may double the code.
inline constexpr uint32_t kCodeBytesPerBytecode = 6;  // A method whose machine code is smaller than this suggests has many bytes that never run.
inline constexpr int32_t kHashedConstantChars = 256;  // The compiler works out the hash of a constant string up to this length, which covers keys.
inline constexpr int kDeferredChain = 6;  // Each state that needs a chain of deferred operations describes all of it.
// clang-format on
}  // namespace demi::tunables
