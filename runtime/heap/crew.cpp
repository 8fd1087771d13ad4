#include "runtime/heap/crew.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>

#include "runtime/base/address_space.h"
#include "runtime/base/locks.h"
#include "runtime/base/machine.h"
#include "runtime/base/tunables.h"

namespace demi {
namespace {

constexpr size_t kStackBytes = 512 * kKiB;

struct Crew {
  Mutex lock{Rank::kCollectorWork};
  std::condition_variable_any is_offered;
  std::condition_variable_any is_done;
  std::function<void(int)> job;
  int threads = 0;
  int offers = 0;
  int working = 0;
};

Crew& crew() {
  static Crew only;
  return only;
}

void* help(void* /*nothing*/) {
  pthread_setname_np(pthread_self(), "demi collector");
  std::unique_lock guard(crew().lock);
  for (;;) {
    crew().is_offered.wait(guard, [] { return crew().offers != 0; });
    int worker = crew().offers--;
    ++crew().working;
    guard.unlock();
    crew().job(worker);
    guard.lock();
    if (--crew().working == 0) crew().is_done.notify_one();
  }
}

// It takes no signal but its own faults, by which memory is mapped under a limit.
bool start_helper() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (int fault : {SIGSEGV, SIGBUS}) sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t helper{};
  bool is_started = pthread_create(&helper, &attributes, help, nullptr) == 0;
  pthread_attr_destroy(&attributes);
  return is_started;
}

}  // namespace

int workers_for(size_t bytes) {
  size_t wanted = std::min<size_t>(1 + bytes / tunables::bytes_per_gc_thread, kMostWorkers);
  return wanted == 1 ? 1 : std::min(static_cast<int>(wanted), available_processors());
}

bool begin_job(int helpers, std::function<void(int)> job) {
  {
    std::lock_guard guard(crew().lock);
    while (crew().threads < helpers && start_helper()) ++crew().threads;
    crew().job = std::move(job);
    crew().offers = std::min(helpers, crew().threads);
  }
  crew().is_offered.notify_all();
  return crew().threads != 0;
}

void end_job() {
  std::unique_lock guard(crew().lock);
  crew().offers = 0;
  crew().is_done.wait(guard, [] { return crew().working == 0; });
}

}  // namespace demi
