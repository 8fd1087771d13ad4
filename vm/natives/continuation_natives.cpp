// The natives of Continuation and VirtualThread.
#include "runtime/objects/roots.h"
#include "runtime/threads/suspended_frames.h"
#include "runtime/threads/virtual_threads.h"
#include "vm/interpreter/continuations.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"

namespace demi {
namespace {

// The library asks only whether a continuation's tail is there, and is not empty. So all that are suspended share one.
Ref* shared_chunk = nullptr;

void prepare_continuations(Thread& thread) {
  continuation_layout = {jdk::continuation.words.offset(), jdk::continuation.references.offset()};
  Object* chunk = instantiate(thread, jdk::stack_chunk.get());
  if (chunk == nullptr) return;
  jdk::stack_chunk.bottom.set(chunk, 1);
  shared_chunk = new_global(chunk);
}

void enter(Thread& thread, Handle continuation, bool /*is_continued*/, bool is_virtual_thread) {
  jdk::continuation.tail.set(continuation.get(), nullptr);
  run_continuation(thread, is_virtual_thread);
  if (SuspendedFrames(continuation.get()).is_empty()) {
    jdk::continuation.words.set(continuation.get(), nullptr);
    jdk::continuation.references.set(continuation.get(), nullptr);
  } else {
    jdk::continuation.tail.set(continuation.get(), *shared_chunk);
  }
}

template <Pin (*function)(Thread&)>
int32_t as_number(Thread& thread) {
  return static_cast<int32_t>(function(thread));
}

void pin() {
  if (Mount* mount = Thread::current()->mount) ++mount->pins;
}

void unpin() {
  if (Mount* mount = Thread::current()->mount; mount != nullptr && mount->pins != 0) --mount->pins;
}

constexpr BuiltinMethod kContinuationMethods[] = {
    builtin<prepare_continuations>("registerNatives"),
    builtin<enter>("enterSpecial"),
    builtin<as_number<yield_continuation>>("doYield"),
    builtin<as_number<reason_to_stay>>("isPinned0"),
    builtin<pin>("pin"),
    builtin<unpin>("unpin"),
};
const BuiltinTable kContinuationTable(jdk::continuation, kContinuationMethods);

constexpr BuiltinMethod kSupportMethods[] = {builtin<constant<true>>("isSupported0")};
const BuiltinTable kSupportTable(jdk::continuation_support, kSupportMethods);

void prepare_virtual_threads(Thread& /*thread*/) {
  auto& row = jdk::virtual_thread;
  if (!row.on_waiting_list.exists()) return;
  virtual_thread_layout = {row.state.offset(), row.notified.offset(), row.on_waiting_list.offset(), row.next.offset(),
                           row.timeout.offset()};
}

constexpr BuiltinMethod kVirtualThreadMethods[] = {
    builtin<prepare_virtual_threads>("registerNatives"),
    builtin<take_threads_to_unblock>("takeVirtualThreadListToUnblock").in(since(25)),
    builtin<do_nothing>("postPinnedEvent").in(since(25)),
    builtin<do_nothing>("notifyJvmtiStart"),
    builtin<do_nothing>("notifyJvmtiEnd"),
    builtin<do_nothing>("notifyJvmtiMount"),
    builtin<do_nothing>("notifyJvmtiUnmount"),
    builtin<do_nothing>("notifyJvmtiHideFrames").in(only(21)),
    builtin<do_nothing>("notifyJvmtiDisableSuspend").in(since(25)),
};
const BuiltinTable kVirtualThreadTable(jdk::virtual_thread, kVirtualThreadMethods);

}  // namespace
}  // namespace demi
