// One function for each exit in backend/stubs.h.
#include "jit/execution/exits.h"

#include <random>

#include "jit/backend/patching.h"
#include "jit/backend/registers.h"
#include "jit/execution/deoptimize.h"
#include "runtime/base/tunables.h"
#include "runtime/code/entry_points.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/safepoint.h"
#include "vm/foreign/scopes.h"
#include "vm/interpreter/continuations.h"
#include "vm/interpreter/interpreter.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/requests.h"
#include "vm/profile/profile.h"
#include "vm/upward.h"

namespace demi::jit {
namespace {

template <typename T>
T& argument(const ExitFrame& frame) {
  return *at_address<T>(static_cast<uint32_t>(frame.registers[kScratch].as_int));
}

Object* object_argument(const ExitFrame& frame) { return frame.registers[kScratch].as_ref; }

// Of a call that has not yet reached its callee.
Value& call_argument(ExitFrame& frame, Location place) {
  return place.kind == Location::kRegister ? frame.registers[place.index]
                                           : reinterpret_cast<Value*>(frame.return_slot + 1)[place.index];
}

Class& receiver_class(const ExitFrame& frame) { return *frame.registers[kReceiverRegister].as_ref->klass; }

Code& code_of(const ExitFrame& frame) { return static_cast<Code&>(*code_at(frame.return_address)); }
const Exit& exit_of(const ExitFrame& frame) {
  return code_of(frame).exit_at(code_of(frame).site_at(frame.return_address));
}

void put_result(Registers& registers, Type type, Value result) {
  registers[result_register(type)] = slot_count(type) == 2 ? result : Value(result.as_int);
}

[[gnu::always_inline]] inline Continuation give_result(Thread& thread, ExitFrame& frame, Type type, Value result) {
  if (thread.has_exception()) return unwind_frames(thread, frame);
  put_result(frame.registers, type, result);
  return {};
}

// Lets a call go on to a method, or to the error that selecting one has thrown. Nothing has collected unless it has.
Continuation forward(Thread& thread, ExitFrame& frame, Method* callee) {
  if (callee == nullptr) return unwind_frames(thread, frame);
  if (callee->entry == 0) {
    std::lock_guard guard(hierarchy_lock());
    entry_of(*callee);
  }
  return {callee->entry, frame.return_slot};
}

// Made before a wait in the middle of a frame's code, during which what the frame believes may become false.
class Wait {
 public:
  Continuation go_on(Thread& thread, ExitFrame& frame) const {
    const Code& code = code_of(frame);
    bool is_stale = code.is_invalid || (code.belongings.checks_scopes && closings_ != scope_closings);
    return is_stale ? deoptimize_frame(thread, frame, Reason::kInvalidated) : Continuation{};
  }

 private:
  uint64_t closings_ = scope_closings;
};

// Runs something that may collect before the method has taken its arguments.
template <typename Action>
void keeping_arguments(Thread& thread, ExitFrame& frame, const Method& method, Action action) {
  HandleScope scope(thread);
  scope.keep(method.holder->mirror);
  const Ref* kept = thread.handles_top;
  for_each_argument(method, [&](Type type, int /*slot*/, Location place) {
    if (type == Type::kRef) scope.keep(call_argument(frame, place).as_ref);
  });
  action();
  for_each_argument(method, [&](Type type, int /*slot*/, Location place) {
    if (type == Type::kRef) call_argument(frame, place) = (kept++)->get();
  });
}

Continuation interpret(Thread& thread, ExitFrame& frame) {
  auto& method = argument<Method>(frame);
  if (std::optional<Request> wrapper = method.is_native() ? the_policy->after_native_call(method) : std::nullopt) {
    keeping_arguments(thread, frame, method, [&] { the_policy->submit(thread, *wrapper); });
  }
  // No larger than it must be, for a recursion may pass through here at every level.
  auto* slots =
      static_cast<Value*>(__builtin_alloca((kIntegerArguments.size() + method.argument_slots) * sizeof(Value)));
  if (has_slots_in_registers(method)) {
    for (size_t i = 0; i < kIntegerArguments.size(); ++i) slots[i] = frame.registers[kIntegerArguments[i]];
  } else {
    for_each_argument(method,
                      [&](Type /*type*/, int slot, Location place) { slots[slot] = call_argument(frame, place); });
  }
  return give_result(thread, frame, method.result_type, forward_call(thread, method, slots));
}

Continuation run_native(Thread& thread, ExitFrame& frame) {
  auto& method = argument<Method>(frame);
  if (uintptr_t* oldest = thread.mount != nullptr ? try_to_yield_by_returning(thread, method) : nullptr)
    return {address_of(Stub::kLeave), oldest};
  Value result = call_native_method(thread, method, reinterpret_cast<Value*>(frame.return_slot + 1));
  return give_result(thread, frame, method.result_type, result);
}

Continuation prologue(Thread& thread, ExitFrame& frame) {
  auto& method = argument<Method>(frame);
  // The interpreter knows when an overflow may use the reserve.
  if (reinterpret_cast<uintptr_t>(frame.return_slot) < thread.stack_floor) return interpret(thread, frame);
  bool has_thrown = false;
  keeping_arguments(thread, frame, method, [&] {
    poll(thread);
    const MethodProfile& profile = MethodProfile::of(method);
    if (profile.invocations >= profile.invocation_limit) the_policy->after_calls(thread, method);
    has_thrown = heed_requests(thread);
  });
  return forward(thread, frame, has_thrown ? nullptr : &method);
}

Continuation look_up(Thread& thread, ExitFrame& frame) {
  const auto& target = *at_address<CallTarget>(frame.registers[kScratch].as_long);
  Method* found = search_method(target, receiver_class(frame));
  return forward(thread, frame, found != nullptr ? found : select_method(thread, target, receiver_class(frame)));
}

Continuation select(Thread& thread, ExitFrame& frame) {
  return forward(thread, frame, select_interface_method(thread, argument<Selector>(frame), receiver_class(frame)));
}

Continuation cache_miss(Thread& thread, ExitFrame& frame) {
  InlineCache& cache = *code_of(frame).cache_calls[exit_of(frame).cache].second;
  Class& receiver = receiver_class(frame);
  cache.recount_as_miss();
  Method* selected = select_method(thread, cache.target(), receiver);
  if (selected != nullptr) cache.miss(receiver, *selected, options());
  return forward(thread, frame, selected);
}

Continuation unwind(Thread& thread, ExitFrame& frame) {
  thread.pending_exception = object_argument(frame);
  return unwind_frames(thread, frame);
}

Continuation deoptimize(Thread& thread, ExitFrame& frame) {
  return deoptimize_frame(thread, frame, exit_of(frame).reason);
}

// The gaps grow, so that a long run still ends.
Continuation stress(Thread& thread, ExitFrame& frame) {
  static thread_local std::minstd_rand random(*options().deopt_stress);
  static std::atomic<uint32_t> failures = 0;
  stress_countdown() =
      static_cast<int32_t>(random() % (tunables::deopt_stress_gap + ++failures / tunables::deopt_stress_step));
  return deoptimize_frame(thread, frame, Reason::kStress);
}

Continuation invalidated(Thread& thread, ExitFrame& frame) {
  frame.return_address -= kCallLength;
  return deoptimize_frame(thread, frame, Reason::kInvalidated);
}

Continuation resume(Thread& thread, ExitFrame& frame) {
  frame.top_frame = reinterpret_cast<InterpretedFrame*>(frame.registers[kExtra].as_long);
  Type type = (frame.top_frame == nullptr ? thread.frames : frame.top_frame + 1)->method->result_type;
  return give_result(thread, frame, type, resume_frames(thread, frame.top_frame));
}

Continuation stop(Thread& thread, ExitFrame& frame) {
  Wait wait;
  poll(thread);
  return heed_requests(thread) ? deoptimize_frame(thread, frame, Reason::kFault) : wait.go_on(thread, frame);
}

Continuation hot_loop(Thread& thread, ExitFrame& frame) {
  Wait wait;
  const Code& code = code_of(frame);
  bool has_better = the_policy->after_quick_loops(thread, code, code.scopes[code.site_at(frame.return_address).scope]);
  return has_better ? deoptimize_frame(thread, frame, Reason::kHotLoop) : wait.go_on(thread, frame);
}

Continuation allocate(Thread& thread, ExitFrame& frame) {
  Wait wait;
  auto& klass = argument<Class>(frame);
  Object* object = klass.is_array() ? try_allocate_array(thread, klass, frame.registers[kExtra].as_int)
                                    : try_allocate_instance(thread, klass);
  if (object == nullptr) {
    Continuation retry = deoptimize_frame(thread, frame, Reason::kAllocation);
    java_heap.spend_eden(thread);
    return retry;
  }
  // Code does not decode a new instance, which is nearly always young.
  if (!klass.is_array() && demi::address_of(object) >= kNarrowEnd)
    return deoptimize_frame(thread, frame, Reason::kAllocation);
  frame.registers[kScratch] = object;
  return wait.go_on(thread, frame);
}

std::nullptr_t throw_for(Thread& thread, Reason reason, int32_t first, int32_t second) {
  auto as_class = [](int32_t address) -> Class& { return *at_address<Class>(static_cast<uint32_t>(address)); };
  switch (reason) {
    case Reason::kNull: return throw_null_pointer(thread);
    case Reason::kBounds: return throw_array_index(thread, first, second);
    case Reason::kCast: return throw_class_cast(thread, as_class(first), as_class(second));
    case Reason::kArrayStore: return throw_array_store(thread, as_class(first));
    case Reason::kZeroDivisor: return throw_zero_divisor(thread);
    default: return throw_negative_size(thread, first);
  }
}

// The code knows the exception's class, so the interpreter gets the error that comes instead in a full heap.
Continuation new_exception(Thread& thread, ExitFrame& frame) {
  Wait wait;
  throw_for(thread, exit_of(frame).reason, frame.registers[kScratch].as_int, frame.registers[kExtra].as_int);
  if (!pending_is(thread, jdk::runtime_exception)) return deoptimize_frame(thread, frame, Reason::kAllocation);
  frame.registers[kScratch] = take_exception(thread);
  return wait.go_on(thread, frame);
}

Continuation lock(Thread& thread, ExitFrame& frame) {
  Wait wait;
  enter_monitor_or_suspend(thread, object_argument(frame));
  return wait.go_on(thread, frame);
}

Continuation unlock(Thread& thread, ExitFrame& frame) {
  return exit_monitor(thread, object_argument(frame)) ? Continuation{}
                                                      : deoptimize_frame(thread, frame, Reason::kMonitor);
}

}  // namespace

// A frame that is at no call goes through a poll, which finds out whether its code has been invalidated meanwhile.
void resume_suspended(Thread& thread, std::span<const Value> stack, Registers& registers, std::optional<Value> result) {
  if (!result) return restore_frames(thread, stack, registers, Stub::kPoll);
  if (thread.has_exception()) {
    registers[kScratch] = take_exception(thread);
    return restore_frames(thread, stack, registers, Stub::kUnwind);
  }
  auto address = static_cast<uintptr_t>(stack.front().as_long);
  const auto& code = static_cast<const Code&>(*code_at(address));
  put_result(registers, code.exit_at(code.site_at(address)).result, *result);
  restore_frames(thread, stack, registers, std::nullopt);
}

Continuation run_exit(Thread& thread, ExitFrame& frame) {
#define DEMI_EXIT_FUNCTION(stub, function) function,
  static constexpr std::array kFunctions{DEMI_EXITS(DEMI_EXIT_FUNCTION)};
#undef DEMI_EXIT_FUNCTION
  frame.previous = thread.anchor;
  frame.top_frame = thread.top_frame;
  frame.return_slot = &frame.return_address;
  thread.anchor = &frame;
  uintptr_t floor = thread.stack_floor;
  Continuation next = kFunctions[frame.stub](thread, frame);
  if (thread.stack_floor != floor) withdraw_discount(thread, floor);
  thread.anchor = frame.previous;
  return next;
}

}  // namespace demi::jit
