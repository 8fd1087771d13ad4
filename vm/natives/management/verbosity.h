// What -verbose:class and -verbose:gc print, which the beans turn on and off.
#pragma once

#include "runtime/base/events.h"

namespace demi {

// The launcher owns the log, and sets these. Without one, nothing is verbose.
struct Verbosity {
  bool (*is_on)(EventKind kind) = [](EventKind /*kind*/) { return false; };
  void (*turn)(EventKind kind, bool on) = [](EventKind /*kind*/, bool /*on*/) {};
};
inline constinit Verbosity verbosity;

}  // namespace demi
