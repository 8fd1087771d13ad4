// The fields of java.lang.Throwable that the VM reads and writes.
#pragma once

#include "vm/library/known.h"

namespace demi {

inline constinit KnownField<Object*> throwable_message{throwable_class, "detailMessage"};
// The Throwable itself, until it is given a cause.
inline constinit KnownField<Object*> throwable_cause{throwable_class, "cause"};

}  // namespace demi
