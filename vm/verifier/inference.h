// Verification by type inference (JVMS 4.10.2), for class files without stack maps.
#pragma once

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"

namespace demi {

bool verify_by_inference(Thread& thread, PoolUser user, std::span<const Method> methods);

}  // namespace demi
