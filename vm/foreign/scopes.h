// Closing memory that threads share. The library marks the scope as closed, and frees the memory once the VM has seen
// to it that no thread still acts on an earlier look at that mark.
#pragma once

#include <atomic>
#include <cstdint>

namespace demi {

// Grows while the world is stopped. Compiled code may keep what it has read of a scope across a poll or an allocation,
// though not across a call, so a frame that has waited at one while this changed must not go on.
inline std::atomic<uint64_t> scope_closings = 0;

}  // namespace demi
