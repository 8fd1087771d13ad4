#include "vm/foreign/scopes.h"

#include <sched.h>

#include <algorithm>
#include <vector>

#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

bool is_in_scoped_access(const Thread& thread) {
  for (StackWalker frame(thread); frame.next();) {
    const Method& method = frame.method();
    if (jdk::scoped_memory_access.is(*method.holder) && !method.name.starts_with(jdk::kClosingPrefix)) return true;
  }
  return false;
}

// An access that starts later fails, so each thread need only be seen once between two accesses.
bool close_scope(Thread& thread) {
  std::vector<Thread*> awaited;
  for (bool is_first = true; is_first || !awaited.empty(); is_first = false) {
    if (!is_first) sched_yield();
    StoppedWorld stopped(thread);
    ++scope_closings;
    if (is_first) awaited.assign(all_threads().begin(), all_threads().end());
    std::erase_if(awaited, [](Thread* other) {
      return std::ranges::count(all_threads(), other) == 0 || !is_in_scoped_access(*other);
    });
  }
  return true;
}

constexpr BuiltinMethod kMethods[] = {builtin<do_nothing>("registerNatives"), builtin<close_scope>("closeScope0")};
const BuiltinTable kTable(jdk::scoped_memory_access, kMethods);

}  // namespace
}  // namespace demi
