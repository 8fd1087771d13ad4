// Verification (JVMS 4.10): the proof of type safety that the interpreter and the compiler rely on.
#pragma once

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"

namespace demi {

// Throws VerifyError, or whatever loading a class that the proof needs throws.
bool verify_class(Thread& thread, Class& klass);

}  // namespace demi
