#include "vm/interpreter/continuations.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "runtime/base/clock.h"
#include "runtime/threads/details.h"
#include "runtime/threads/inspection.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/virtual_threads.h"
#include "vm/compiler.h"
#include "vm/interpreter/control.h"
#include "vm/interpreter/freezing.h"
#include "vm/interpreter/sampled.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

[[gnu::always_inline]] inline SuspendedFrames frames_of(const Mount& mount) {
  return SuspendedFrames(mount.continuation());
}

// ---- Suspending

// Unless it finds a reason to stay, the thread's Freezer is ready to commit. It may collect.
Pin prepare(Thread& thread, Pause pause) {
  const Mount* mount = thread.mount;
  if (mount == nullptr || thread.upcalls != mount->upcalls) return Pin::kNative;
  if (mount->pins != 0) return Pin::kCriticalSection;
  if (thread.details->noted_locks.size() != mount->noted_locks) return Pin::kMonitor;
  // An endless recursion that yields on its way must overflow the stack, not the heap.
  SuspendedFrames frames = frames_of(*mount);
  if (!frames.is_empty() && frames.state().used_words > thread.slots_limit - thread.slots) return Pin::kNative;
  Freezer& freezer = Freezer::of_current_thread();
  if (!freezer.prepare(thread, pause)) return Pin::kNative;
  if (pause == Pause::kYield && !freezer.holds_monitor()) return Pin::kNone;
  return mount->is_virtual_thread && !monitors_pin() && may_keep_lock_id() ? Pin::kNone : Pin::kMonitor;
}

[[noreturn, gnu::noinline]] void suspend(Thread& thread, SuspendedWaiter* waiter) {
  Mount& mount = *thread.mount;
  SuspendedFrames frames = frames_of(mount);
  Freezer::of_current_thread().commit(frames);
  frames.state().waiter = waiter;
  // A sampler may look between any two stores, and must not find an anchor above the top frame.
  thread.anchor = mount.anchor;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread.top_frame = mount.entry;
  thread.handles_top = mount.handles_top;
  if (thread.stack_floor != mount.stack_floor) withdraw_discount(thread, mount.stack_floor);
  if (interpreter_is_sampled) forget_sampled_step();
  __builtin_longjmp(mount.exit.data(), 1);
}

// Whether the library can cope if the VM suspends the thread unasked.
bool may_preempt(const Thread& thread) {
  return thread.mount != nullptr && thread.mount->is_virtual_thread && !monitors_pin() &&
         is_in_running_state(thread.acting_thread);
}

// ---- Resuming

// The youngest piece leaves the suspended frames. It stays readable until something collects or is suspended.
Piece& take_piece(const SuspendedFrames& frames) {
  Suspension& state = frames.state();
  Piece& piece = frames.piece_at(state.used_words);
  Ref* references = frames.references_at(state.used_references);
  piece.fill_holes(references);
  std::fill_n(references, piece.references, nullptr);
  state.used_words -= piece.words;
  state.used_references -= piece.references;
  state.locking_pieces -= piece.holds_monitor ? 1 : 0;
  return piece;
}

// These two take what the youngest frame's callee has given, and return what the oldest gives.
Value resume_compiled(Thread& thread, Piece& piece, Value result) {
  const InterpretedFrame* base = thread.top_frame;
  Registers registers;
  piece.restore_registers(registers);
  thread.mount->is_in_compiled_piece = true;
  result = piece.is_at_monitor ? the_compiler->resume(thread, piece.stack(), registers, std::nullopt, piece.result_type)
                               : the_compiler->resume(thread, piece.stack(), registers, result, piece.result_type);
  thread.mount->is_in_compiled_piece = false;
  return thread.top_frame == base ? result : resume_frames(thread, base);
}

Value resume_interpreted(Thread& thread, Piece& piece, Value result, WaitResult waited) {
  const InterpretedFrame* base = thread.top_frame;
  Value* slots = free_slots(thread);
  std::ranges::copy(piece.slots(), slots);
  InterpretedFrame* youngest = piece.restore_frames(next_frame(thread), slots);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread.top_frame = youngest;
  if (thread.top_frame->method->is_native()) {
    if (waited == WaitResult::kInterrupted) throw_new(thread, jdk::interrupted_exception);
    pop_frame(thread);
    if (thread.top_frame == base) return 0;
  }
  InterpretedFrame& frame = *thread.top_frame;
  if (frame.step == nullptr) return interpret(thread, base, begin_bytecode(thread, *frame.method));
  if (thread.has_exception()) return interpret(thread, base, &kUnwindStep);
  if (frame.step->action != Action::kMonitorenter) frame.slots[frame.step->result] = result;
  return interpret(thread, base, frame.step + 1);
}

[[gnu::noinline]] void run_frames(Thread& thread, const Mount& mount) {
  if (frames_of(mount).is_empty()) {
    std::array<Value, 2> arguments{mount.continuation().get(), false};
    forward_call(thread, jdk::continuation.enter.get(), arguments.data());
    return;
  }
  std::optional<WaitResult> waited = WaitResult::kWoken;
  if (SuspendedWaiter*& waiter = frames_of(mount).state().waiter; waiter != nullptr) {
    waited = finish_waiting(thread, *waiter);
    if (!waited) return mark_blocking(thread.acting_thread);
    waiter = nullptr;
  }
  Value result = 0;
  do {
    Piece& piece = take_piece(frames_of(mount));
    result = piece.interpreted_frames == 0 ? resume_compiled(thread, piece, result)
                                           : resume_interpreted(thread, piece, result, *waited);
  } while (!mount.has_left && !frames_of(mount).is_empty());
}

[[gnu::noinline]] void run_until_suspended(Thread& thread, Mount& mount) {
  if (__builtin_setjmp(mount.exit.data()) == 0) run_frames(thread, mount);
}

// A virtual thread owns its monitors, and its carrier does not.
void run_virtual_thread(Thread& thread, Mount& mount) {
  SuspendedFrames before = frames_of(mount);
  uint32_t kept_id = before.is_empty() ? 0 : std::exchange(before.state().lock_id, 0);
  uint32_t carriers_id = std::exchange(thread.lock_id, kept_id != 0 ? kept_id : borrow_lock_id(thread));
  run_until_suspended(thread, mount);
  // Only one that has ended can have left these.
  if (thread.details->noted_locks.size() > mount.noted_locks) exit_noted_monitors(thread, nullptr);
  uint32_t id = std::exchange(thread.lock_id, carriers_id);
  SuspendedFrames after = frames_of(mount);
  if (!after.is_empty() && (after.state().locking_pieces != 0 || after.state().waiter != nullptr)) {
    after.state().lock_id = id;
  } else {
    return_lock_id(thread, id);
  }
}

}  // namespace

void run_continuation(Thread& thread, bool is_virtual_thread) {
  // A piece then fits in the headroom.
  if (is_stack_exhausted(thread) || !has_room(thread, next_frame(thread), free_slots(thread))) {
    throw_stack_overflow(thread);
    return;
  }
  Mount mount{thread.mount,       thread.top_frame,   address_of(__builtin_frame_address(0)), thread.anchor,
              thread.handles_top, thread.stack_floor, thread.details->noted_locks.size(),     thread.upcalls,
              is_virtual_thread};
  thread.mount = &mount;
  is_virtual_thread ? run_virtual_thread(thread, mount) : run_until_suspended(thread, mount);
  thread.mount = mount.outer;
}

Pin reason_to_stay(Thread& thread) { return thread.mount != nullptr ? prepare(thread, Pause::kYield) : Pin::kNone; }

Pin yield_continuation(Thread& thread) {
  if (Pin pin = prepare(thread, Pause::kYield); pin != Pin::kNone) return pin;
  suspend(thread, nullptr);
}

uintptr_t* try_to_yield_by_returning(Thread& thread, const Method& native) {
  Mount& mount = *thread.mount;
  if (!jdk::continuation.do_yield.is(native) || !mount.is_in_compiled_piece ||
      thread.anchor->previous != mount.anchor || thread.top_frame != mount.entry ||
      prepare(thread, Pause::kYield) != Pin::kNone) {
    return nullptr;
  }
  const Freezer& freezer = Freezer::of_current_thread();
  freezer.commit(frames_of(mount));
  mount.has_left = true;
  return freezer.oldest_return_slot();
}

// The frames are suspended as if they had the monitor, and none of them runs before they do.
void enter_monitor_while_mounted(Thread& thread, Object* object) {
  if (!may_preempt(thread)) return enter_monitor(thread, object);
  if (try_enter_monitor(thread, object)) return;
  HandleScope scope(thread);
  Handle kept = scope.keep(object);
  if (prepare(thread, Pause::kMonitorEntry) != Pin::kNone) return enter_monitor(thread, kept.get());
  SuspendedWaiter& waiter = begin_entering(thread, kept.get());
  if (finish_waiting(thread, waiter)) return;
  mark_blocking(thread.acting_thread);
  suspend(thread, &waiter);
}

WaitResult wait_or_suspend(Thread& thread, Object* object, int64_t millis) {
  HandleScope scope(thread);
  Handle kept = scope.keep(object);
  if (may_preempt(thread) && holds_monitor(thread, object)) {
    if (has_interrupt(thread.acting_thread)) return WaitResult::kInterrupted;
    if (prepare(thread, Pause::kWait) == Pin::kNone) {
      mark_waiting(thread.acting_thread, millis);
      suspend(thread, &begin_waiting(thread, kept.get()));
    }
  }
  return wait_on_monitor(thread, kept.get(), millis == 0 ? kNever : deadline_after(millis, kNanosPerMilli));
}

}  // namespace demi
