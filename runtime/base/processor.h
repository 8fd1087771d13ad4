// What this processor has beyond SSE2. Each feature is asked for by itself: a hypervisor may hide any of them.
#pragma once

#include <cstdint>

namespace demi {

using Features = uint16_t;

namespace feature {
// With SSSE3.
inline constexpr Features kSse41 = 1 << 0;
// crc32
inline constexpr Features kSse42 = 1 << 1;
inline constexpr Features kPopcnt = 1 << 2;
inline constexpr Features kLzcnt = 1 << 3;
// tzcnt
inline constexpr Features kBmi1 = 1 << 4;
// Shifts by any register, rorx and mulx.
inline constexpr Features kBmi2 = 1 << 5;
// Two chains of carries.
inline constexpr Features kAdx = 1 << 6;
// Floating-point instructions with three operands.
inline constexpr Features kAvx = 1 << 7;
inline constexpr Features kAvx2 = 1 << 8;
inline constexpr Features kFma = 1 << 9;
inline constexpr Features kAes = 1 << 10;
// pclmulqdq
inline constexpr Features kCarryless = 1 << 11;
inline constexpr Features kSha = 1 << 12;
// The forms of kAes and kCarryless for 256 bits, with AVX2.
inline constexpr Features kWideAes = 1 << 13;
inline constexpr Features kWideCarryless = 1 << 14;
}  // namespace feature

// Whether it has them all. DEMI_BASELINE_CPU hides every one, so that the tests reach the code for older processors.
bool processor_has(Features wanted);

}  // namespace demi
