// What the compile commands say of a method. Of two of one kind that match it, the later counts.
#pragma once

#include "jit/options.h"
#include "runtime/records/member.h"

namespace demi::jit {

// False if it is excluded, or others are named as the only ones to compile.
bool may_compile(const Options& options, const Method& method);

enum class Inlining : uint8_t { kAsJudged, kAlways, kNever };
Inlining commanded_inlining(const Options& options, const Method& method);

// Whether a call does nothing but use its arguments. The command counts only for a static method with an empty body.
bool is_blackhole(const Options& options, const Method& method);

}  // namespace demi::jit
