#include "runtime/base/aside.h"

#include <pthread.h>
#include <sched.h>

#include <memory>

#include "runtime/base/memory_limits.h"

namespace demi {
namespace {

using Work = std::function<void()>;

void* run(void* argument) {
  std::unique_ptr<Work> work(static_cast<Work*>(argument));
  (*work)();
  return nullptr;
}

}  // namespace

// Left to itself, the kernel often queues a new thread behind its maker: in a virtual machine, an idle processor looks
// like one that the host has taken away.
void run_aside(Work work) {
  cpu_set_t others;
  if (maps_on_demand() || sched_getaffinity(0, sizeof others, &others) != 0) return;
  CPU_CLR(sched_getcpu(), &others);
  if (CPU_COUNT(&others) == 0) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  auto* kept = new Work(std::move(work));
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, run, kept) != 0) delete kept;
  pthread_attr_destroy(&attributes);
}

}  // namespace demi
