#include "runtime/threads/fences.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/base/fatal.h"

namespace demi {
namespace {

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

void* register_process(void* /*nothing*/) {
  stops_fence_all =
      membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) && membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  return nullptr;
}

}  // namespace

// In a process with several threads, registering waits for milliseconds.
void move_fences_to_stops() {
  static std::atomic_flag has_begun;
  pthread_t registrar{};
  if (!has_begun.test_and_set() && pthread_create(&registrar, nullptr, register_process, nullptr) == 0)
    pthread_detach(registrar);
}

void fence_other_threads() {
  if (stops_fence_all && !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
    fatal("the kernel no longer allows membarrier(), which stopping the threads relies on");
}

}  // namespace demi
