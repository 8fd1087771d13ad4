// An access to a mapped file beyond its end, after someone has truncated it. The faulting instruction may be anywhere,
// and cannot throw. So it is given a page of zeros to finish on, and the error is thrown at the thread's next call or
// loop, as MappedByteBuffer's contract allows. The file's pages are put back then, and the next access faults again.
#pragma once

#include <cstdint>

#include "runtime/threads/thread.h"

namespace demi {

// For the handler of SIGBUS. False if the fault is not one that a Java thread can survive.
bool defer_mapping_fault(uintptr_t address);

// For heed_requests(). Returns whether an InternalError is now pending.
bool throw_deferred_fault(Thread& thread);

}  // namespace demi
