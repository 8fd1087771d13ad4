// The report is made by code that a signal handler may not call. So the plainest facts come first, a second fault ends
// the process at once, and an alarm ends it if the report waits for a lock that the faulting thread holds.
#include "tools/launcher/fault_report.h"

#include <dlfcn.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>

#include "jit/jit.h"
#include "runtime/base/memory_limits.h"
#include "tools/sampler/alarm.h"
#include "tools/sampler/walk.h"
#include "vm/compiler.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/objects/mapping_faults.h"

namespace demi {
namespace {

constexpr int kMostFrames = 40;
constexpr unsigned kSecondsForTheReport = 5;

void print_place(uintptr_t instruction) {
  Dl_info place{};
  if (kCodeRegion.contains(instruction)) {
    dprintf(STDERR_FILENO, "In compiled code: %s\n", jit::describe_code_address(instruction).c_str());
  } else if (dladdr(at_address<void>(instruction), &place) != 0) {
    dprintf(STDERR_FILENO, "In native code: %s+%#lx\n", place.dli_fname,
            instruction - reinterpret_cast<uintptr_t>(place.dli_fbase));
  }
}

void print_report(int number, const siginfo_t& info, const ucontext_t& context) {
  auto instruction = static_cast<uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
  dprintf(STDERR_FILENO, "demi: fatal signal SIG%s", sigabbrev_np(number));
  bool is_from_hardware = info.si_code > 0;
  if (is_from_hardware) dprintf(STDERR_FILENO, " at instruction %#lx, address %p", instruction, info.si_addr);
  dprintf(STDERR_FILENO, "\n");
  if (is_from_hardware) print_place(instruction);
  if (number == SIGBUS) dprintf(STDERR_FILENO, "A file that is mapped into memory may have been truncated.\n");
  if (the_compiler != nullptr) dprintf(STDERR_FILENO, "To run the program without the compiler, add -Xint.\n");
  if (const Thread* thread = Thread::current()) {
    dprintf(STDERR_FILENO, "Java stack:\n%s", describe_stack(*thread, kMostFrames).c_str());
  }
}

void on_fault(int number, siginfo_t* info, void* context) {
  if (info->si_code > 0) sampler::abandon_any_walk();
  auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  if (number == SIGSEGV && info->si_code == SEGV_MAPERR && map_touched_part(address)) return;
  if (number == SIGSEGV && jit::handle_fault(context)) return;
  if (number == SIGBUS && info->si_code == BUS_ADRERR && defer_mapping_fault(address)) return;
  static std::atomic<pid_t> reporter = 0;
  pid_t first = 0;
  if (reporter.compare_exchange_strong(first, gettid())) {
    alarm(kSecondsForTheReport);
    print_report(number, *info, *static_cast<ucontext_t*>(context));
  } else if (first != gettid()) {
    sleep(kSecondsForTheReport);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void install_fault_handlers() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  // The handler rewrites the context of the code that a sample would find under it.
  sigaddset(&action.sa_mask, sampler::kAlarmSignal);
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) sigaction(number, &action, nullptr);
}

}  // namespace demi
