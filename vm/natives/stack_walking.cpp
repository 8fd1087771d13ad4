// The natives of java.lang.StackWalker. A walk hands the frames out in batches, and looks no deeper than it is asked
// to. A library fills either Classes and StackFrameInfos that have a MemberName, or ClassFrameInfos.
#include <optional>

#include "runtime/records/names.h"
#include "runtime/threads/stack_walker.h"
#include "runtime/threads/suspended_frames.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

// The modes of StackStreamFactory.
constexpr int64_t kClassesOnly = 0x2;
constexpr int64_t kGetCallerClass = 0x4;
constexpr int64_t kShowHidden = 0x20;
// What ClassFrameInfo.flags holds beside the modifiers. The first is the library's own.
constexpr int32_t kRetainsClass = 0x8000000;
constexpr int32_t kIsHiddenMember = 0x400000;

bool is_mounted(const Thread& thread, Object* continuation) {
  const Mount* mount = thread.mount;
  while (mount != nullptr && mount->continuation().get() != continuation) mount = mount->outer;
  return mount != nullptr;
}

// The library holds its address as an anchor, and uses that only during the walk and on its thread.
// The frames that it has yet to pass are older than the walk, and so do not change while it lasts.
struct Walk {
  // Without a continuation, or with one that the thread is running, the frames are the thread's.
  Walk(Thread& thread, int64_t mode, int32_t skipped, Object* walked)
      : continuation(new_handle(thread, walked)),
        frame(walked == nullptr || is_mounted(thread, walked) ? StackWalker(thread)
                                                              : StackWalker(*continuation.slot())),
        shows_hidden((mode & (kShowHidden | kGetCallerClass)) == kShowHidden) {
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

  std::optional<TracedFrame> take() {
    if (!find_shown()) return std::nullopt;
    TracedFrame location{&frame.method(), frame.bci()};
    more = frame.next();
    return location;
  }

  Handle continuation;
  StackWalker frame;
  bool more = frame.next();
  bool shows_hidden;
};

// Returns the index after the last that it filled.
int32_t fetch_frames(Object* /*traversal*/, int64_t mode, int64_t anchor, int32_t count, int32_t index, Array* buffer) {
  Walk& walk = *at_address<Walk>(anchor);
  for (; count > 0 && index < buffer->length; --count, ++index) {
    std::optional<TracedFrame> location = walk.take();
    if (!location) break;
    if ((mode & kClassesOnly) != 0) {
      buffer->set(index, location->method->holder->mirror);
    } else {
      name_method(jdk::stack_frame_info.member_name.get(buffer->get(index)), *location->method);
      jdk::stack_frame_info.bci.set(buffer->get(index), location->bci);
    }
  }
  return index;
}

Object* call_stack_walk_in_scope(Thread& thread, Handle traversal, int64_t mode, int32_t skipped, Object* /*scope*/,
                                 Object* continuation, int32_t count, int32_t start, Array* buffer) {
  Walk walk(thread, mode, skipped, continuation);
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

Object* call_stack_walk(Thread& thread, Handle traversal, int64_t mode, int32_t skipped, int32_t count, int32_t start,
                        Array* buffer) {
  return call_stack_walk_in_scope(thread, traversal, mode, skipped, nullptr, nullptr, count, start, buffer);
}

// The walk has come to the end of a suspended continuation, and goes on with the one that it ran in.
void set_continuation(Thread& thread, Object* /*traversal*/, int64_t anchor, Object* /*buffer*/, Object* continuation) {
  Walk& walk = *at_address<Walk>(anchor);
  if (is_mounted(thread, continuation)) return;
  walk.continuation.set(continuation);
  walk.frame = StackWalker(*walk.continuation.slot());
  walk.more = walk.frame.next();
}

// Fills the ClassFrameInfos from `start` up to `end`, or until the frames run out. Returns how many.
int32_t fetch_infos(Thread& thread, Object* /*traversal*/, int32_t mode, int64_t anchor, int32_t /*last_count*/,
                    int32_t end, int32_t start, Handle buffer) {
  Walk& walk = *at_address<Walk>(anchor);
  int32_t index = start;
  for (; index < std::min(end, buffer.array()->length); ++index) {
    std::optional<TracedFrame> location = walk.take();
    if (!location) break;
    const Method& method = *location->method;
    Object* member = method.holder->mirror;
    if ((mode & kClassesOnly) == 0) {
      member = instantiate(thread, jdk::resolved_method_name.get());
      if (member == nullptr) break;
      jdk::resolved_method_name.vmholder.set(member, method.holder->mirror);
      jdk::resolved_method_name.vmtarget.set(member, location->method);
      jdk::stack_frame_info.bci.set(buffer.array()->get(index), location->bci);
    }
    Object* info = buffer.array()->get(index);
    jdk::class_frame_info.class_or_member_name.set(info, member);
    jdk::class_frame_info.flags.set(info, (jdk::class_frame_info.flags.get(info) & kRetainsClass) | method.access |
                                              (method.has(kCallerSensitive) ? kIsCallerSensitive : 0) |
                                              (is_hidden_frame(method) ? kIsHiddenMember : 0));
  }
  return index - start;
}

Object* walk_with_infos(Thread& thread, Handle traversal, int32_t mode, int32_t skipped, Object* /*scope*/,
                        Object* continuation, int32_t end, int32_t start, Handle buffer) {
  Walk walk(thread, mode, skipped, continuation);
  auto anchor = reinterpret_cast<int64_t>(&walk);
  int32_t count = fetch_infos(thread, traversal.get(), mode, anchor, 0, end, start, buffer);
  if (thread.has_exception()) return nullptr;
  return call_java(thread, jdk::abstract_stack_walker.do_stack_walk.get(), traversal, anchor, skipped, count, start,
                   start + count)
      .as_ref;
}

Method& method_of(Object* frame) {
  if (jdk::stack_frame_info.member_name.exists()) return member_target(jdk::stack_frame_info.member_name.get(frame));
  return *jdk::resolved_method_name.vmtarget.get(jdk::class_frame_info.class_or_member_name.get(frame));
}

void init_element(Thread& thread, Handle element, Object* frame) {
  fill_in_element(thread, element, {&method_of(frame), jdk::stack_frame_info.bci.get(frame)});
}

void expand_info(Thread& thread, Handle frame) {
  const Method& method = method_of(frame.get());
  for (auto [field, text] : {std::pair(&jdk::stack_frame_info.name, method.name),
                             std::pair(&jdk::stack_frame_info.type, method.descriptor)}) {
    if (field->get(frame.get()) != nullptr || thread.has_exception()) continue;
    Object* string = intern(thread, text);
    field->set(frame.get(), string);
  }
}

constexpr BuiltinMethod kTraversal[] = {
    builtin<call_stack_walk>("callStackWalk", "(JII").in(until(17)),
    builtin<call_stack_walk_in_scope>("callStackWalk", "(JI*").in(only(21)),
    builtin<fetch_frames>("fetchStackFrames", "(JJII[*)I").in(until(21)),
    builtin<set_continuation>("setContinuation", "(J").in(since(21)),
    builtin<walk_with_infos>("callStackWalk", "(II*").in(since(25)),
    builtin<fetch_infos>("fetchStackFrames", "(IJIII[*)I").in(since(25)),
};
constexpr BuiltinMethod kFactory[] = {builtin<constant<true>>("checkStackWalkModes")};
constexpr BuiltinMethod kElement[] = {builtin<init_element>("initStackTraceElement")};
constexpr BuiltinMethod kInfo[] = {builtin<expand_info>("expandStackFrameInfo").in(since(25))};
const BuiltinTable kTraversalTable(jdk::abstract_stack_walker, kTraversal);
const BuiltinTable kFactoryTable(jdk::stack_stream_factory, kFactory);
const BuiltinTable kElementTable(jdk::stack_trace_element, kElement);
const BuiltinTable kInfoTable(jdk::stack_frame_info, kInfo);

}  // namespace
}  // namespace demi
