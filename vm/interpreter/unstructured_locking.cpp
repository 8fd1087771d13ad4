// The checks of a method that lacks structured locking, which fail where HotSpot's do. A synchronized method may exit
// its own monitor, if it has entered one in its place by the time that it ends.
#include <algorithm>

#include "runtime/threads/inspection.h"
#include "runtime/threads/monitors.h"
#include "vm/interpreter/control.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

bool lacks_own_lock(const InterpretedFrame& frame) {
  return frame.method->is_synchronized() && frame.locked == nullptr;
}

bool top_frame_has_noted_locks(const Thread& thread) {
  std::span<const NotedLock> notes = noted_locks(thread);
  auto youngest =
      std::find_if(notes.rbegin(), notes.rend(), [](const NotedLock& note) { return note.frame != nullptr; });
  return youngest != notes.rend() && youngest->frame == thread.top_frame;
}

bool fail(Thread& thread) {
  abandon_operands(*thread.top_frame);
  take_exception(thread);
  throw_new(thread, jdk::illegal_monitor_state_exception);
  return false;
}

}  // namespace

bool check_locking(Thread& thread, Opcode opcode, Object* object) {
  InterpretedFrame& frame = *thread.top_frame;
  if (opcode == Opcode::kReturn) return (!top_frame_has_noted_locks(thread) && !lacks_own_lock(frame)) || fail(thread);
  if (object == nullptr) {
    abandon_operands(frame);
    throw_null_pointer(thread);
    return false;
  }
  if (opcode == Opcode::kMonitorexit) {
    if (exit_noted_monitor(thread, object, &frame)) return true;
    return object == frame.locked ? unlock_frame(thread, frame) : fail(thread);
  }
  if (lacks_own_lock(frame)) {
    frame.locked = object;
    enter_monitor(thread, object);
  } else {
    enter_noted_monitor(thread, object, &frame);
  }
  return true;
}

void abandon_noted_locks(Thread& thread) {
  if (exit_noted_monitors(thread, thread.top_frame) || lacks_own_lock(*thread.top_frame)) fail(thread);
}

}  // namespace demi
