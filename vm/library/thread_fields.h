// The fields of java.lang.Thread that the VM reads and writes.
#pragma once

#include <cstdint>

#include "runtime/threads/waiting.h"
#include "vm/library/known.h"

namespace demi {

inline constinit KnownClass thread_class{"java/lang/Thread"};

namespace thread_field {
// The Thread's address while the thread is alive, and zero before and after.
inline constinit KnownField<Thread*> record{thread_class, "eetop"};
inline constinit KnownField<ThreadStatus> status{thread_class, "threadStatus"};
inline constinit KnownField<bool> interrupted{thread_class, "interrupted"};
// It was stopped before it was started.
inline constinit KnownField<bool> stillborn{thread_class, "stillborn"};
inline constinit KnownField<bool> daemon{thread_class, "daemon"};
inline constinit KnownField<int32_t> priority{thread_class, "priority"};
inline constinit KnownField<int64_t> id{thread_class, "tid"};
inline constinit KnownField<int64_t> stack_size{thread_class, "stackSize"};
inline constinit KnownField<Object*> name{thread_class, "name"};
inline constinit KnownField<Object*> park_blocker{thread_class, "parkBlocker"};
}  // namespace thread_field

}  // namespace demi
