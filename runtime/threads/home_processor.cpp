#include "runtime/threads/home_processor.h"

#include <sched.h>
#include <unistd.h>

#include "runtime/threads/inspection.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/safepoint.h"

namespace demi {
namespace {

// More would be slow to end one after another.
constexpr size_t kMostMovedThreads = 16;

// Zero is the caller. If it fails, nothing changes.
void keep_here(int thread_id) {
  cpu_set_t here;
  CPU_ZERO(&here);
  CPU_SET(sched_getcpu(), &here);
  sched_setaffinity(thread_id, sizeof here, &here);
}

}  // namespace

bool start_thread_here(Thread& thread, std::function<void(Thread&)> body) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return start_thread(thread, std::move(body));
  auto set_free = [=] { sched_setaffinity(0, sizeof allowed, &allowed); };
  keep_here(0);
  bool is_started = start_thread(thread, [set_free, body = std::move(body)](Thread& own) {
    set_free();
    body(own);
  });
  set_free();
  return is_started;
}

void end_threads_here() {
  if (all_threads().size() > kMostMovedThreads) return;
  keep_here(getpid());
  for (const Thread* each : all_threads()) {
    if (int id = native_thread_id(*each); id != 0 && each != Thread::current()) keep_here(id);
  }
}

}  // namespace demi
