// A program may be part of the JDK, as javac is. The module that was launched is then no library.
#pragma once

#include "tools/host/process.h"
#include "tools/report/schema.h"

namespace demi::lab {

// Clears `library` in the events, sites and samples of the JDK's module that `launch` names, or whose class it names.
void adopt_launched_module(report::Report& report, const host::Words& launch);

}  // namespace demi::lab
