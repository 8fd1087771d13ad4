// Giving a processor that would be idle a millisecond of work.
#pragma once

#include <functional>

namespace demi {

// Runs `work` on a thread of its own, which the VM does not know, and not on the caller's processor. It may start late,
// or never: as when there is no other processor, or memory is limited.
void run_aside(std::function<void()> work);

}  // namespace demi
