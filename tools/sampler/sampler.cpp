// The signal's handler allocates nothing, and takes one lock: a flag that is held only with the signal blocked.
#include "tools/sampler/sampler.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/base/clock.h"
#include "runtime/threads/observer.h"
#include "tools/sampler/alarm.h"
#include "tools/sampler/walk.h"

namespace demi::sampler {
namespace {

// This bounds what a sample costs in a deep recursion.
constexpr size_t kMostSpots = 1024;
// The rest of the buffer is for when its reader does not get a processor at once.
constexpr size_t kWorthEmptying = 128 * kKiB;
constexpr size_t kBufferBytes = 8 * kMiB;

class SpinLock {
 public:
  void lock() {
    while (is_held_.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  void unlock() { is_held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag is_held_;
};

class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t before_{};
};

// Samples, each followed by its spots. Handlers fill one half while the other is read.
class Buffer {
 public:
  Buffer() { sem_init(&is_worth_emptying_, 0, 0); }

  void add(const Sample& sample, const Spot* spots) {
    size_t bytes = sizeof sample + sample.depth * sizeof(Spot);
    std::unique_lock guard(lock_);
    size_t start = used_;
    if (start + bytes > kBufferBytes) {
      lost_ += sample.count;
      return;
    }
    std::memcpy(&filling_[start], &sample, sizeof sample);
    std::memcpy(&filling_[start + sizeof sample], spots, bytes - sizeof sample);
    used_ = start + bytes;
    guard.unlock();
    if (start < kWorthEmptying && start + bytes >= kWorthEmptying) sem_post(&is_worth_emptying_);
  }

  void wait() { sem_wait(&is_worth_emptying_); }

  uint64_t take(const std::function<void(const Sample&, std::span<const Spot>)>& visit) {
    for (size_t at = 0, end = used_ != 0 ? swap() : 0; at < end;) {
      const auto& sample = reinterpret_cast<const Sample&>(reading_[at]);
      visit(sample, {reinterpret_cast<const Spot*>(&sample + 1), sample.depth});
      at += sizeof sample + sample.depth * sizeof(Spot);
    }
    return lost_.exchange(0);
  }

 private:
  size_t swap() {
    BlockedSignals blocked;
    std::lock_guard guard(lock_);
    std::swap(filling_, reading_);
    return used_.exchange(0);
  }

  SpinLock lock_;
  // They take memory only where they are touched.
  std::unique_ptr<char[]> filling_ = std::make_unique_for_overwrite<char[]>(kBufferBytes);
  std::unique_ptr<char[]> reading_ = std::make_unique_for_overwrite<char[]>(kBufferBytes);
  std::atomic<size_t> used_ = 0;
  std::atomic<uint64_t> lost_ = 0;
  sem_t is_worth_emptying_{};
};

struct SampledThread {
  explicit SampledThread(int64_t interval_ns) : alarm(interval_ns) {}

  Alarm alarm;
  decltype(Sample::thread) name{};
  // A sample is put off for as long as the one before took, so that at any rate the thread gets on with its work.
  int64_t rests_until_ns = 0;
  uint32_t put_off = 0;
  std::array<Spot, kMostSpots> spots;
};

constinit thread_local std::atomic<SampledThread*> own = nullptr;

class Sampler final : public ThreadObserver {
 public:
  explicit Sampler(int64_t interval_ns) : interval_ns_(interval_ns) {}

  void thread_begins() override {
    own = new SampledThread(interval_ns_);
    thread_is_named(has_main_thread_.test_and_set() ? "[unnamed]" : "main");
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, kAlarmSignal);
    pthread_sigmask(SIG_UNBLOCK, &alarm, nullptr);
    if (!own.load()->alarm.start() && !has_complained_.test_and_set())
      std::fprintf(stderr, "demi: --sample misses a thread that can have no timer: %s\n", std::strerror(errno));
  }

  void thread_is_named(std::string_view name) override {
    // The handler must not see half of a name.
    SampledThread* thread = own.exchange(nullptr);
    thread->name = {};
    name.copy(thread->name.data(), thread->name.size() - 1);
    own = thread;
  }

  void thread_ends() override { delete own.exchange(nullptr); }

  bool uses_signal(int number) const override { return number == kAlarmSignal; }

  void sample(SampledThread& thread, const siginfo_t& signal, const ucontext_t& context) {
    uint32_t due = is_stopped ? 0 : thread.alarm.intervals_due(signal);
    if (due == 0) return;
    thread.put_off += due;
    int64_t start = monotonic_ns();
    if (signal.si_code != SI_TIMER && start < thread.rests_until_ns) return;
    Sample sample{.thread = thread.name, .count = std::exchange(thread.put_off, 0)};
    walk_stack(*Thread::current(), context, sample, thread.spots);
    buffer.add(sample, thread.spots.data());
    int64_t end = monotonic_ns();
    thread.rests_until_ns = end + std::min(end - start, kLongestRestNs);
  }

  Buffer buffer;
  std::atomic<bool> is_stopped = false;

 private:
  // A sample that seems to have taken longer has waited for a processor.
  static constexpr int64_t kLongestRestNs = kNanosPerMilli / 2;

  const int64_t interval_ns_;
  std::atomic_flag has_main_thread_;
  std::atomic_flag has_complained_;
};

Sampler* the_sampler = nullptr;

void on_alarm(int /*number*/, siginfo_t* signal, void* context) {
  int interrupted_errno = errno;
  if (SampledThread* thread = own) the_sampler->sample(*thread, *signal, *static_cast<ucontext_t*>(context));
  errno = interrupted_errno;
}

}  // namespace

void start(int64_t interval_ns, void (*empty_buffer)()) {
  thread_observer = the_sampler = new Sampler(interval_ns);
  prepare_walks();
  struct sigaction action {};
  action.sa_sigaction = on_alarm;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(kAlarmSignal, &action, nullptr);
  std::thread([=] {
    pthread_setname_np(pthread_self(), "demi sampler");
    prepare_fine_clocks(interval_ns);
    for (;;) {
      the_sampler->buffer.wait();
      empty_buffer();
    }
  }).detach();
}

void stop() { the_sampler->is_stopped = true; }

uint64_t take_samples(const std::function<void(const Sample&, std::span<const Spot>)>& visit) {
  return the_sampler->buffer.take(visit);
}

}  // namespace demi::sampler
