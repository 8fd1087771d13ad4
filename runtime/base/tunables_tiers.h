// Thresholds of tiering, and of loops with several entries.
#pragma once

#include <cstddef>
#include <cstdint>

// clang-format off
namespace demi::tunables {

inline constexpr size_t kSideEntryGrowth = 8;  // Copies for side entries may make a method so many times as long: enough for any usual nest.
inline constexpr size_t kSideEntryBytes = 16000;  // And longer by so many bytes, so that its graph is never too large.
inline constexpr uint32_t kKeptHeatDivisor = 2;  // A profile that proved wrong keeps this fraction of a threshold, so that old and new weigh alike.
inline constexpr uint32_t kCodeBytesPerFailure = 4;  // Compiling so many bytes of machine code takes as long as one failed guess.
inline constexpr size_t kRequestsPerCompiler = 8;  // Another thread is started when so many requests wait for each that there is.
inline constexpr int kProcessorsPerCompiler = 2;  // By default the program keeps the rest for itself.
inline constexpr int kMostCompilers = 8;  // By default; more would wait for each other's locks, and each needs memory.

}  // namespace demi::tunables
// clang-format on
