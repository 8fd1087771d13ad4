// Class hierarchy analysis: calls that have one target among the classes linked so far.
#pragma once

#include "runtime/records/class.h"

namespace demi {
struct CallTarget;
}

namespace demi::jit {

// Every instance of `receivers` selects `method`.
struct Assumption {
  const CallTarget* target;
  Class* receivers;
  Method* method;

  bool survives(Class& linked) const;
};

// That of a call of Object.finalize().
const CallTarget& finalize_target();

// Null if there is none, or more than one. The caller holds hierarchy_lock().
Method* only_implementation(const CallTarget& target, Class& receivers);

}  // namespace demi::jit
