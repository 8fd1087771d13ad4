// The natives of jdk.internal.misc.Signal. A handler only counts its signal; a thread then hands it to Java code. The
// library registers its first handler during boot, and that is when the VM takes its own signals.
#include <semaphore.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>

#include "runtime/base/clock.h"
#include "runtime/base/tunables.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/postponed.h"
#include "runtime/threads/safepoint.h"
#include "vm/diagnostics/attach.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/options.h"
#include "vm/upward.h"

namespace demi {
namespace {

// How the library names a handler. Any other value is the address of a native one.
constexpr int64_t kRefused = -1;
constexpr int64_t kIgnore = 1;
constexpr int64_t kJavaHandler = 2;

std::array<std::atomic<int>, NSIG> undelivered;
sem_t arrivals;

void count_signal(int number) {
  ++undelivered[number];
  sem_post(&arrivals);
  make_postponed_threads_due();
}

// Not SIG_IGN, which child processes would inherit.
void drop_signal(int /*number*/) {}

// Returns the handler before. The process may have been started with the signal blocked; the main thread, which
// lasts as long as the process, takes the shutdown signals, and the threads and processes that it starts inherit that.
sighandler_t set_handler(int number, sighandler_t handler) {
  struct sigaction action {};
  struct sigaction previous {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  if (sigaction(number, &action, &previous) != 0) return SIG_ERR;
  sigset_t handled;
  sigemptyset(&handled);
  sigaddset(&handled, number);
  pthread_sigmask(SIG_UNBLOCK, &handled, nullptr);
  return previous.sa_handler;
}

void deliver(Thread& thread, int number) {
  if (number == SIGQUIT) return answer_quit_signal(thread);
  // Most runs get no signal, so the thread has no object until it needs one.
  if (thread.java_thread != nullptr || make_java_thread(thread, "Signal Dispatcher", system_thread_group(), true)) {
    call_java(thread, jdk::signal.dispatch.get(), number);
  }
  if (Object* failure = take_exception(thread)) {
    std::fprintf(stderr, "demi: %s while handling SIG%s\n", failure->klass->java_name().c_str(), sigabbrev_np(number));
  }
}

// False at the deadline.
bool await_signal(Thread& thread, Deadline deadline) {
  Blocked blocked(thread);
  timespec limit{deadline / kNanosPerSecond, deadline % kNanosPerSecond};
  int result = deadline == kNever ? sem_wait(&arrivals) : sem_clockwait(&arrivals, CLOCK_MONOTONIC, &limit);
  return result == 0 || errno != ETIMEDOUT;
}

void dispatch_signals(Thread& thread, Deadline opening) {
  for (;;) {
    if (!await_signal(thread, opening)) {
      opening = kNever;
      open_to_tools(thread);
    }
    for (int number = 1; number < NSIG; ++number) {
      for (int count = undelivered[number].exchange(0); count > 0; --count) deliver(thread, number);
    }
  }
}

bool start_dispatching() {
  sem_init(&arrivals, 0, 0);
  set_handler(SIGPIPE, drop_signal);
  set_handler(SIGXFSZ, drop_signal);
  Thread* dispatcher = new_thread(0);
  Deadline opening = monotonic_ns() + tunables::listing_delay_millis * kNanosPerMilli;
  return dispatcher != nullptr &&
         start_or_postpone(*dispatcher, true, [=](Thread& own) { dispatch_signals(own, opening); }) &&
         (!vm_options.takes_shutdown_signals || set_handler(SIGQUIT, count_signal) != SIG_ERR);
}

int32_t find_signal(Object* name) {
  std::string wanted = to_utf8(name);
  for (int number = 1; number < NSIG; ++number) {
    const char* known = sigabbrev_np(number);
    if (known != nullptr && wanted == known) return number;
  }
  return wanted == "IO" ? SIGIO : -1;
}

bool is_for_shutdown(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

// As under nohup, a shutdown signal that the process was told to ignore stays ignored.
bool stays_ignored(int number) {
  struct sigaction current {};
  sigaction(number, nullptr, &current);
  return is_for_shutdown(number) && current.sa_handler == SIG_IGN;
}

int64_t handle(int32_t number, int64_t handler) {
  static const bool is_dispatching = start_dispatching();
  bool is_the_vms = number == SIGSEGV || number == SIGFPE || number == SIGILL || number == SIGQUIT;
  if (is_the_vms || !is_dispatching) return kRefused;
  if (thread_observer != nullptr && thread_observer->uses_signal(number)) return kRefused;
  if (is_for_shutdown(number) && !vm_options.takes_shutdown_signals) return kRefused;
  if (stays_ignored(number)) return kIgnore;
  sighandler_t previous =
      set_handler(number, handler == kJavaHandler ? count_signal : reinterpret_cast<sighandler_t>(handler));
  return previous == count_signal ? kJavaHandler : reinterpret_cast<int64_t>(previous);
}

void raise_signal(int32_t number) { std::raise(number); }

constexpr BuiltinMethod kMethods[] = {
    builtin<find_signal>("findSignal0"),
    builtin<handle>("handle0"),
    builtin<raise_signal>("raise0"),
};
const BuiltinTable kTable(jdk::signal, kMethods);

}  // namespace
}  // namespace demi
