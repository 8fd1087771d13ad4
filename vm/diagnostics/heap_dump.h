// The heap as an HPROF file.
#pragma once

#include <string>

#include "runtime/threads/thread.h"

namespace demi {

struct HeapDump {
  // Why there is no file, as strerror() says it. Empty if there is one.
  std::string problem;
  // What HotSpot prints of it, in whole lines.
  std::string account;
};

// The file must not exist, and is made for its owner alone. It holds whatever garbage has not been collected. This
// allocates no object.
HeapDump write_heap_dump(Thread& thread, const std::string& path);

}  // namespace demi
