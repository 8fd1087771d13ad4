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
// clang-format on
}  // namespace demi::tunables
