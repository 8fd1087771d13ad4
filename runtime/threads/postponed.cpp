#include "runtime/threads/postponed.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/base/tunables.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/lifecycle.h"

namespace demi {
namespace {

Mutex lock{Rank::kPostponed};
std::atomic<bool> postpones = false;
std::vector<std::pair<Thread*, std::function<void(Thread&)>>> postponed;
Futex is_due = 0;

// Needs the lock.
void start_postponed_threads() {
  postpones = false;
  for (auto& [thread, body] : std::exchange(postponed, {})) {
    if (start_thread(*thread, std::move(body))) continue;
    std::fputs("demi: cannot start the class library's threads; raise the limits on memory and processes\n", stderr);
    std::_Exit(1);
  }
}

}  // namespace

void postpone_daemons(bool is_on) { postpones = is_on; }

void start_postponed_threads_when_due() {
  futex_wait(is_due, 0, monotonic_ns() + tunables::postponed_daemon_millis * kNanosPerMilli);
  std::lock_guard guard(lock);
  start_postponed_threads();
}

bool start_or_postpone(Thread& thread, bool is_daemon, std::function<void(Thread&)> body) {
  {
    std::lock_guard guard(lock);
    if (is_daemon && postpones) {
      postponed.emplace_back(&thread, std::move(body));
      return true;
    }
    start_postponed_threads();
  }
  return start_thread(thread, std::move(body));
}

void make_postponed_threads_due() {
  if (is_due.exchange(1) == 0) futex_wake(is_due);
}

}  // namespace demi
