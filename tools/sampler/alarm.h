// Interrupts one thread as it uses the processor, and says how much time each interruption stands for.
//
// Linux looks at a timer of processor time only at its ticks, of which there are 100 to 1,000 a second. So a thread
// that keeps busy also gets a *fine clock* if the system allows that: a perf event, which has a precise timer behind
// it. That interrupts user code only, and the ticks then account just for the time in the kernel. Both raise their
// signal on the way back to user code, so neither cuts a system call short.
#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>

namespace demi::sampler {

inline constexpr int kAlarmSignal = SIGPROF;

// Lets alarms use fine clocks, if they need and can have them. The first perf event on a machine takes tens of
// milliseconds to open, so this is for a thread that nobody waits for, and that never ends.
void prepare_fine_clocks(int64_t interval_ns);

// It belongs to the thread that makes it.
class Alarm {
 public:
  explicit Alarm(int64_t interval_ns);
  ~Alarm();
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  // False, with errno, if the system refuses.
  bool start();
  // For the signal's handler: the intervals that have passed where the thread is now.
  uint32_t intervals_due(const siginfo_t& signal);

 private:
  uint32_t count_ticks();
  void open_fine_clock();

  const int64_t interval_ns_;
  clockid_t clock_ = 0;
  timer_t timer_{};
  bool has_timer_ = false;
  int fine_clock_ = -1;
  bool has_tried_fine_clock_ = false;
  // What the kernel's ticks had added up to at the last of them: in all, and in user code.
  int64_t ticked_ns_ = 0;
  int64_t user_ticked_ns_ = 0;
  // Less than an interval.
  int64_t owed_ns_;
};

}  // namespace demi::sampler
