// How often the boot calls a method says nothing about the program, and a boot that finds its modules saved is too
// short to repay a profile, let alone a thread to compile.
#pragma once

#include "runtime/base/tunables.h"
#include "vm/profile/profile.h"
#include "vm/startup/cache.h"

namespace demi {

// While it lives, only loops warm a method, unless the run is watched or is to compile unusually early.
class ColdCalls {
 public:
  ColdCalls() {
    bool is_hasty = MethodProfile::first_limit / tunables::warm_divisor < tunables::warm_heat;
    if (!is_hasty && !is_watched()) tunables::heat_of_call = 0;
  }
  ~ColdCalls() { tunables::heat_of_call = usual_heat_; }
  ColdCalls(const ColdCalls&) = delete;
  ColdCalls& operator=(const ColdCalls&) = delete;

 private:
  uint32_t usual_heat_ = tunables::heat_of_call;
};

}  // namespace demi
