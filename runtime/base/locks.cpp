#include "runtime/base/locks.h"

#include <array>
#include <string>

namespace demi {
namespace {

// How many times the thread holds each.
thread_local std::array<uint32_t, static_cast<size_t>(Rank::kCount)> held;

}  // namespace

void note_locking(Rank rank, bool may_repeat) {
  auto wanted = static_cast<size_t>(rank);
  // Taking again what it holds, a thread cannot wait.
  bool is_repeat = may_repeat && held[wanted] != 0;
  for (size_t later = wanted; later < held.size() && !is_repeat; ++later) {
    if (held[later] == 0) continue;
    fatal("the lock of rank " + std::to_string(wanted) + " is taken under that of rank " + std::to_string(later));
  }
  ++held[wanted];
}

void note_unlocking(Rank rank) { --held[static_cast<size_t>(rank)]; }

}  // namespace demi
