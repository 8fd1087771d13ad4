// Safepoints, monitors, waiting and stack headroom, with real native threads.
#include <atomic>
#include <thread>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/monitors.h"
#include "tests/runtime/small_heap.h"

namespace demi {
namespace {

class Threads : public SmallHeap {
 public:
  void await(const Worker& worker, ThreadStatus status) {
    while (worker.thread->java_thread->at<ThreadStatus>(thread_layout.status) != status) {
      Blocked blocked(thread);
      std::this_thread::yield();
    }
  }

  static void interrupt(const Worker& worker) {
    worker.thread->java_thread->at<std::atomic<bool>>(thread_layout.interrupted) = true;
    wake(*worker.thread);
  }

  Worker spawn_waiter(Handle lock, WaitResult& result) {
    Worker worker = spawn([lock, &result](Thread& waiter) {
      enter_monitor(waiter, lock.get());
      result = wait_on_monitor(waiter, lock.get(), kNever);
      EXPECT_TRUE(exit_monitor(waiter, lock.get()));
    });
    await(worker, ThreadStatus::kWaiting);
    return worker;
  }
};

TEST_F(Threads, AStoppedWorldHoldsAThreadThatPolls) {
  std::atomic<int64_t> steps = 0;
  std::atomic<bool> is_done = false;
  Worker worker = spawn([&](Thread& spinner) {
    for (; !is_done; ++steps) poll(spinner);
  });
  for (int round = 0; round < 20; ++round) {
    StoppedWorld stopped(thread);
    int64_t seen = steps;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    EXPECT_EQ(steps, seen);
  }
  is_done = true;
  join(worker);
}

TEST_F(Threads, NothingMovesDuringACriticalSection) {
  Handle node = keep(new_node(thread));
  Object* address = node.get();
  enter_critical(thread);
  Worker worker = spawn([](Thread& collector) {
    MovableWorld however_long_it_takes(collector);
    java_heap.collect_all(collector);
  });
  while (!thread.should_stop()) std::this_thread::yield();
  sleep_until(thread, deadline_after(5, kNanosPerMilli));
  EXPECT_EQ(node.get(), address);
  leave_critical(thread);
  join(worker);
  EXPECT_NE(node.get(), address);
}

TEST_F(Threads, AMonitorExcludesWhileObjectsMove) {
  constexpr int kWorkers = 6;
  constexpr int kRounds = 20'000;
  Handle counter = keep(new_node(thread));
  std::vector<Worker> workers(kWorkers);
  for (Worker& worker : workers) {
    worker = spawn([&](Thread& adder) {
      for (int round = 0; round < kRounds; ++round) {
        enter_monitor(adder, counter.get());
        int32_t before = number_of(counter.get());
        try_allocate_array(adder, *bytes_class, 500);
        counter->at<int32_t>(kNumber) = before + 1;
        exit_monitor(adder, counter.get());
        try_allocate_array(adder, *bytes_class, 500);
      }
    });
  }
  for (Worker& worker : workers) join(worker);
  EXPECT_EQ(number_of(counter.get()), kWorkers * kRounds);
}

TEST_F(Threads, ALockIsEnteredMoreOftenThanItsWordCanCount) {
  Object* lock = new_node(thread);
  for (int i = 0; i < 1000; ++i) enter_monitor(thread, lock);
  EXPECT_EQ(wait_on_monitor(thread, lock, deadline_after(1, 1)), WaitResult::kWoken);
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(exit_monitor(thread, lock));
  EXPECT_FALSE(exit_monitor(thread, lock));
  EXPECT_FALSE(notify_monitor(thread, lock, false));
  EXPECT_EQ(wait_on_monitor(thread, lock, kNever), WaitResult::kNotOwner);
}

TEST_F(Threads, AnInterruptDoesNotSwallowANotification) {
  Handle lock = keep(new_node(thread));
  WaitResult first_result{};
  WaitResult second_result{};
  Worker first = spawn_waiter(lock, first_result);
  Worker second = spawn_waiter(lock, second_result);
  java_heap.collect_all(thread);
  {
    StoppedWorld stopped(thread);
    EXPECT_EQ(awaited_object(*first.thread), lock.get());
  }
  enter_monitor(thread, lock.get());
  notify_monitor(thread, lock.get(), false);
  interrupt(first);
  interrupt(second);
  exit_monitor(thread, lock.get());
  join(first);
  join(second);
  EXPECT_EQ(first_result, WaitResult::kWoken);
  EXPECT_EQ(second_result, WaitResult::kInterrupted);
}

TEST_F(Threads, PermitsDoNotAddUp) {
  unpark(thread);
  unpark(thread);
  park(thread, kNever);
  Deadline deadline = deadline_after(2, kNanosPerMilli);
  park(thread, deadline);
  EXPECT_GE(monotonic_ns(), deadline);
}

TEST_F(Threads, AnInterruptEndsTheLongestSleep) {
  Worker worker =
      spawn([](Thread& sleeper) { EXPECT_FALSE(sleep_until(sleeper, deadline_after(INT64_MAX, kNanosPerMilli))); });
  await(worker, ThreadStatus::kSleeping);
  interrupt(worker);
  join(worker);
}

TEST_F(Threads, ExtraStackNestsTwiceAndIsGivenBack) {
  uintptr_t floor = thread.stack_floor;
  {
    ExtraStack first(thread);
    ExtraStack second(thread);
    ExtraStack third(thread);
    EXPECT_TRUE(second.is_granted());
    EXPECT_FALSE(third.is_granted());
    EXPECT_LT(thread.stack_limit, floor);
    EXPECT_GE(thread.stack_floor - (floor - kStackReserve), 128 * kKiB);
  }
  EXPECT_EQ(thread.stack_limit, floor);
}

}  // namespace
}  // namespace demi
