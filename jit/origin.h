// Which bytecode a node or an instruction comes from.
#pragma once

#include "runtime/records/member.h"

namespace demi::jit {

struct Origin {
  // Null if it is not known.
  Low<const Method> method = nullptr;
  int bci = 0;
  // The call at which the method is inlined, or null.
  const Origin* caller = nullptr;

  bool operator==(const Origin&) const = default;
};

}  // namespace demi::jit
