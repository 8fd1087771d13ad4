// Starting the module system, which is nine tenths of a plain boot. The library skips that work if it finds its class
// loaders and its boot layer already in two static fields, so the first run saves those objects for the next.
#pragma once

#include "runtime/threads/thread.h"

namespace demi {

// System.initPhase2(). False if it fails: then an exception is pending, or the library has printed why.
bool start_module_system(Thread& thread);

}  // namespace demi
