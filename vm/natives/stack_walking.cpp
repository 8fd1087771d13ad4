// The natives of java.lang.StackWalker. A walk hands the frames out in batches, and looks no deeper than it is asked
// to.
#include <vector>

#include "runtime/records/names.h"
#include "runtime/threads/stack_walker.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"

namespace demi {
namespace {

// The modes of StackStreamFactory.
constexpr int64_t kClassesOnly = 0x2;
constexpr int64_t kGetCallerClass = 0x4;
constexpr int64_t kShowHidden = 0x20;

// The library holds its address as an anchor, and uses that only during the walk and on its thread.
// The frames that it has yet to pass are older than the walk, and so do not change while it lasts.
struct Walk {
  Walk(Thread& thread, int64_t mode, int32_t skipped)
      : frame(thread), shows_hidden((mode & (kShowHidden | kGetCallerClass)) == kShowHidden) {
    auto is_walking = [](const Class& holder) {
      return jdk::stack_walker.is(holder) || jdk::abstract_stack_walker.is_supertype_of(holder);
    };
    while (more && is_walking(*frame.method().holder)) more = frame.next();
    for (; more && skipped > 0; --skipped) more = frame.next();
  }

  // Goes on to a frame that is shown, unless it is at one. False if there is none.
  bool find_shown() {
    while (more && !shows_hidden && is_hidden_frame(frame.method())) more = frame.next();
    return more;
  }

  StackWalker frame;
  bool more = frame.next();
  bool shows_hidden;
};

// Returns the index after the last that it filled.
int32_t fetch_frames(Object* /*traversal*/, int64_t mode, int64_t anchor, int32_t count, int32_t index, Array* buffer) {
  Walk& walk = *at_address<Walk>(anchor);
  for (; count > 0 && index < buffer->length && walk.find_shown(); --count, ++index) {
    TracedFrame location{&walk.frame.method(), walk.frame.bci()};
    walk.more = walk.frame.next();
    if ((mode & kClassesOnly) != 0) {
      buffer->set(index, location.method->holder->mirror);
    } else {
      name_method(jdk::stack_frame_info.member_name.get(buffer->get(index)), *location.method);
      jdk::stack_frame_info.bci.set(buffer->get(index), location.bci);
    }
  }
  return index;
}

Object* call_stack_walk(Thread& thread, Handle traversal, int64_t mode, int32_t skipped, int32_t count, int32_t start,
                        Array* buffer) {
  Walk walk(thread, mode, skipped);
  if ((mode & kGetCallerClass) != 0 && walk.find_shown() && walk.frame.method().has(kCallerSensitive)) {
    return throw_new(thread, jdk::unsupported_operation_exception,
                     "StackWalker::getCallerClass called from @CallerSensitive '" +
                         source_signature(walk.frame.method()) + "' method");
  }
  auto anchor = reinterpret_cast<int64_t>(&walk);
  int32_t end = fetch_frames(traversal.get(), mode, anchor, count, start, buffer);
  return call_java(thread, jdk::abstract_stack_walker.do_stack_walk.get(), traversal, anchor, skipped, count, start,
                   end)
      .as_ref;
}

void init_element(Thread& thread, Handle element, Object* frame) {
  fill_in_element(thread, element,
                  {&member_target(jdk::stack_frame_info.member_name.get(frame)), jdk::stack_frame_info.bci.get(frame)});
}

bool modes_agree() { return true; }

constexpr BuiltinMethod kTraversal[] = {builtin<call_stack_walk>("callStackWalk"),
                                        builtin<fetch_frames>("fetchStackFrames", "(JJII[*)I")};
constexpr BuiltinMethod kFactory[] = {builtin<modes_agree>("checkStackWalkModes")};
constexpr BuiltinMethod kElement[] = {builtin<init_element>("initStackTraceElement")};
const BuiltinTable kTraversalTable(jdk::abstract_stack_walker, kTraversal);
const BuiltinTable kFactoryTable(jdk::stack_stream_factory, kFactory);
const BuiltinTable kElementTable(jdk::stack_trace_element, kElement);

}  // namespace
}  // namespace demi
