// Why compiled code gives way to the interpreter.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace demi::jit {

// A failed *guess* is marked in the profile at its instruction and is not made there again, so compiling anew helps.
// The others are errors, which the interpreter throws, and changes of tier.
// clang-format off
//  reason         name             guess  what happened
#define DEMI_DEOPT_REASONS(X) \
  X(Unreached,     "unreached",     true,  "a branch was taken for the first time") \
  X(Unresolved,    "unresolved",    true,  "an instruction was reached for the first time") \
  X(Class,         "class",         true,  "an object had a class that the profile had not seen") \
  X(ClassAgain,    "class-again",   true,  "an object had yet another class") \
  X(Null,          "null",          true,  "a reference was null") \
  X(Hoisted,       "hoisted",       true,  "a check that was moved out of a loop failed") \
  X(HoistedBranch, "hoisted-branch", true, "a check that was moved out of a branch in a loop failed") \
  X(Range,         "range",         true,  "a counted loop might pass the end of an array, or overflow") \
  X(LongLoop,      "long-loop",     true,  "a loop without a poll was about to run for long") \
  X(Aliased,       "aliased",       true,  "a loop wrote to an array whose element it had loaded only once") \
  X(Reordered,     "reordered",     true,  "a loop whose work had been reordered needed its own order") \
  X(Intrinsic,     "intrinsic",     true,  "a library method met a case that its inline form leaves out") \
  X(Exception,     "exception",     true,  "an exception came where none had come before") \
  X(Bounds,        "bounds",        true,  "an index was out of bounds") \
  X(Cast,          "cast",          true,  "a cast failed") \
  X(ArrayStore,    "array-store",   true,  "an array could not hold an object") \
  X(ZeroDivisor,   "zero-divisor",  true,  "an integer was divided by zero") \
  X(NegativeSize,  "negative-size", true,  "an array's size was negative") \
  X(Allocation,    "allocation",    false, "an allocation failed") \
  X(Monitor,       "monitor",       false, "a monitor was not held") \
  X(Uninitialized, "uninitialized", false, "a class was not initialized") \
  X(Linkage,       "linkage",       false, "a call could not be linked for its receiver") \
  X(Fault,         "fault",         false, "a mapped file had been truncated") \
  X(Invalidated,   "invalidated",   false, "the code was discarded while it ran") \
  X(HotLoop,       "hot-loop",      false, "a loop moved on to better code") \
  X(Stress,        "stress",        false, "--deopt-stress failed a guard")
// clang-format on

#define DEMI_REASON_ENUM(reason, ...) k##reason,
enum class Reason : uint8_t { DEMI_DEOPT_REASONS(DEMI_REASON_ENUM) };
#undef DEMI_REASON_ENUM

struct ReasonInfo {
  std::string_view name;
  bool is_guess;
  std::string_view explanation;
};

#define DEMI_REASON_INFO(reason, name, guess, explanation) ReasonInfo{name, guess, explanation},
inline constexpr std::array kReasons{DEMI_DEOPT_REASONS(DEMI_REASON_INFO)};
#undef DEMI_REASON_INFO

constexpr const ReasonInfo& info(Reason reason) { return kReasons[static_cast<size_t>(reason)]; }

// A guess's bit among a profile's marks. The guesses come first. Those from kBounds on are that the instruction does
// not throw, and share bit zero, which is MethodProfile::kThrew.
constexpr uint16_t mark_of(Reason reason) { return reason < Reason::kBounds ? 2 << static_cast<int>(reason) : 1; }
static_assert(static_cast<int>(Reason::kBounds) < 16, "the marks have 16 bits");

}  // namespace demi::jit
