#include "tools/sampler/alarm.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/base/clock.h"

namespace demi::sampler {
namespace {

// The low bits of a thread's clock say what Linux counts on it. These two advance by a whole tick for the thread that
// the tick finds running, so they also weigh threads rightly that live for less than one.
constexpr clockid_t kCountedMask = 3;
constexpr clockid_t kCountsTicks = 0;
constexpr clockid_t kCountsUserTicks = 1;
// Shorter than any tick, so that the timer expires at each.
constexpr int64_t kTimerPeriodNs = 500'000;

// A fine clock takes a file descriptor from the program, so only so many threads get one, and only those that have
// shown that they keep busy.
constexpr int kMostFineClocks = 128;
constexpr int64_t kBusyNs = 10 * kNanosPerMilli;
std::atomic<int> spare_fine_clocks = 0;

// For the current thread, and not yet enabled. Negative if the system refuses.
int open_task_clock(int64_t interval_ns) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.sample_period = interval_ns;
  event.disabled = event.exclude_kernel = event.exclude_hv = 1;
  return static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

bool signal_this_thread(int event) {
  f_owner_ex owner{F_OWNER_TID, gettid()};
  return fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, kAlarmSignal) == 0 &&
         fcntl(event, F_SETFL, O_ASYNC) == 0 && ioctl(event, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

bool take_fine_clock() {
  int spare = spare_fine_clocks;
  return spare > 0 && spare_fine_clocks.compare_exchange_strong(spare, spare - 1);
}

}  // namespace

void prepare_fine_clocks(int64_t interval_ns) {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  // It stays open, which makes the others quick to open.
  if (interval_ns < tick.tv_nsec && open_task_clock(interval_ns) >= 0) spare_fine_clocks = kMostFineClocks;
}

// Each thread starts anywhere in its first interval, or short ones would never come to the end of it.
Alarm::Alarm(int64_t interval_ns) : interval_ns_(interval_ns), owed_ns_(monotonic_ns() % interval_ns) {}

Alarm::~Alarm() {
  if (has_timer_) timer_delete(timer_);
  if (fine_clock_ < 0) return;
  close(fine_clock_);
  ++spare_fine_clocks;
}

bool Alarm::start() {
  pthread_getcpuclockid(pthread_self(), &clock_);
  clock_ &= ~kCountedMask;
  ticked_ns_ = read_clock_ns(clock_ | kCountsTicks);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kAlarmSignal;
  event._sigev_un._tid = gettid();
  has_timer_ = timer_create(clock_ | kCountsTicks, &event, &timer_) == 0;
  itimerspec period{{0, kTimerPeriodNs}, {0, kTimerPeriodNs}};
  return has_timer_ && timer_settime(timer_, 0, &period, nullptr) == 0;
}

uint32_t Alarm::intervals_due(const siginfo_t& signal) {
  if (signal.si_code == POLL_IN) return 1;
  return signal.si_code == SI_TIMER ? count_ticks() : 0;
}

uint32_t Alarm::count_ticks() {
  auto advance = [&](int64_t& seen, clockid_t counted) {
    int64_t before = std::exchange(seen, read_clock_ns(clock_ | counted));
    return seen - before;
  };
  int64_t user_ns = advance(user_ticked_ns_, kCountsUserTicks);
  owed_ns_ += advance(ticked_ns_, kCountsTicks) - (fine_clock_ >= 0 ? user_ns : 0);
  if (!has_tried_fine_clock_ && ticked_ns_ >= kBusyNs && take_fine_clock()) open_fine_clock();
  int64_t due = std::max<int64_t>(owed_ns_ / interval_ns_, 0);
  owed_ns_ -= due * interval_ns_;
  return static_cast<uint32_t>(due);
}

void Alarm::open_fine_clock() {
  has_tried_fine_clock_ = true;
  fine_clock_ = open_task_clock(interval_ns_);
  if (fine_clock_ >= 0 && !signal_this_thread(fine_clock_)) close(std::exchange(fine_clock_, -1));
  if (fine_clock_ < 0) ++spare_fine_clocks;
}

}  // namespace demi::sampler
