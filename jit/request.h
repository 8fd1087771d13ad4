// What is to be compiled.
#pragma once

#include <string>
#include <string_view>

#include "jit/options.h"
#include "runtime/records/member.h"

namespace demi::jit {

inline constexpr int kMethodEntry = -1;

constexpr std::string_view name_of(Tier tier) { return tier == Tier::kQuick ? "quick" : "full"; }

struct Request {
  Method* method;
  Tier tier;
  // The offset at which the code is entered in mid-method.
  int loop_bci = kMethodEntry;
  std::string reason{};
};

}  // namespace demi::jit
