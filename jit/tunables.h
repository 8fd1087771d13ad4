// The thresholds of the front end and of the tiers. They were chosen on processors that predict conditional branches
// far better than indirect ones; `demi-lab dispatch` shows whether that holds on yours.
#pragma once

#include <cstddef>
#include <cstdint>

namespace demi::jit::tunables {

// Tiers. The quick compile comes at this fraction of --jit-threshold, and so many back edges count as one call.
inline constexpr uint32_t kQuickDivisor = 20;
inline constexpr uint32_t kBackEdgesPerCall = 10;
// Failed guesses that code is allowed before it is compiled again. The allowance doubles with each compile.
inline constexpr uint32_t kFullFailures = 2;
inline constexpr uint32_t kQuickFailures = 24;
// Back edges in one activation that make even one failure worth a compile.
inline constexpr uint32_t kLongLoop = 500;
// Larger methods are interpreted.
inline constexpr size_t kMaxBytecodes = 32000;
inline constexpr uint32_t kMaxNodes = 150000;
inline constexpr uint32_t kMaxFrameWords = 4000;

// Fewer samples than this say nothing about a branch or a class.
inline constexpr uint32_t kLeastSamples = 10;

// How often an instruction that has thrown is taken to throw.
inline constexpr double kExceptionProbability = 0.05;
// The most rows of a new array of arrays that are allocated inline.
inline constexpr int kInlineRows = 8;

// Class tests: so many are always made; more only for a class with this share of the calls that are left, and this many
// calls for each entry of the method.
inline constexpr size_t kAlwaysTested = 2;
inline constexpr double kLeastShareOfRest = 0.07;
inline constexpr double kLeastFrequency = 0.002;

// Inlining: bytes of bytecode that are worth it at any call, at a warm one, and at a hot one.
inline constexpr size_t kTrivialBytes = 12;
inline constexpr size_t kWarmBytes = 40;
inline constexpr size_t kHotBytes = 330;
inline constexpr size_t kQuickBytes = 56;
// Calls for each entry of the compiled method.
inline constexpr double kWarmFrequency = 0.01;
inline constexpr double kHotFrequency = 0.2;
// A method whose own code is larger than this gains too little from being copied.
inline constexpr uint32_t kLargeCodeBytes = 2600;
inline constexpr int kMaxDepth = 18;
inline constexpr int kMaxQuickDepth = 4;
inline constexpr int kMaxForcedDepth = 60;
inline constexpr int kMaxRecursion = 1;
// Only the hottest calls and trivial methods are inlined into a graph of the first size, and nothing past the second.
inline constexpr uint32_t kLargeGraph = 2500;
inline constexpr uint32_t kFullGraph = 7000;
inline constexpr uint32_t kQuickGraph = 1200;

}  // namespace demi::jit::tunables
