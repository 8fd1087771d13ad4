#include "vm/interpreter/control.h"

#include <algorithm>
#include <vector>

#include "runtime/base/tunables.h"
#include "runtime/records/names.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/compiler.h"
#include "vm/interpreter/continuations.h"
#include "vm/invoke/invoke.h"
#include "vm/jni/native_call.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/requests.h"
#include "vm/profile/profile.h"
#include "vm/upward.h"

namespace demi {
namespace {

// How far beneath an overflow a @ReservedStackAccess method is looked for.
constexpr int kReservedDepth = 16;

// Compiled code may turn into interpreted frames at any time, unchecked. The headroom holds those of one
// deoptimization, so no code may be entered from there.
bool may_enter_compiled(const Thread& thread) { return has_room(thread, next_frame(thread), free_slots(thread)); }

// A low threshold for compiling leaves no time to run without a profile.
Translation& add_heat(Method& method, uint32_t heat) {
  Translation& translation = Translation::of(method);
  if (translation.is_warm) return translation;
  translation.heat += heat;
  bool is_warm = translation.heat > std::min(tunables::warm_heat, MethodProfile::first_limit / tunables::warm_divisor);
  return is_warm ? Translation::warm(method) : translation;
}

// A type test of null must not fail for want of the class, and leaves the same bits on the stack. Warm code resolves
// the class if it can, so that the test can be translated and compiled.
bool skips_type_test(Thread& thread, InterpretedFrame& frame, const Instruction& instruction, int depth) {
  if (instruction.opcode != Opcode::kCheckcast && instruction.opcode != Opcode::kInstanceof) return false;
  const Translation& translation = Translation::of(*frame.method);
  if (frame.slots[translation.stack_base + depth - 1].as_ref != nullptr) return false;
  if (translation.is_warm && !resolve(thread, *frame.method, instruction)) take_exception(thread);
  return !is_resolved(*frame.method, instruction);
}

// The top frame's slots have the specification's layout for the instruction at `bci`.
const Step* go_to(Thread& thread, int bci, int depth) {
  InterpretedFrame& frame = *thread.top_frame;
  Method& method = *frame.method;
  for (;;) {
    frame.bci = bci;
    if (const Step* known = Translation::of(method).entry(bci)) return known;
    Instruction instruction = decode(method.bytecode, bci);
    if (!skips_type_test(thread, frame, instruction, depth)) {
      if (!resolve(thread, method, instruction)) return &kUnwindStep;
      return translate(method, Translation::of(method), bci, depth);
    }
    bci = instruction.next();
  }
}

void separate_references(InterpretedFrame& frame) {
  const Method& method = *frame.method;
  Value* references = frame.slots + method.max_locals;
  std::fill_n(references, method.max_locals, Value(0));
  int slot = 0;
  auto take = [&](Type type, std::string_view /*descriptor*/) {
    if (type == Type::kRef) references[slot] = frame.slots[slot];
    slot += slot_count(type);
  };
  if (!method.is_static()) take(Type::kRef, {});
  for_each_parameter(method.descriptor, take);
}

void lock_frame(Thread& thread, InterpretedFrame& frame) {
  frame.locked = frame.method->is_static() ? frame.method->holder->mirror : frame.slots[0].as_ref;
  frame.method->is_native() ? enter_monitor(thread, frame.locked) : enter_monitor_or_suspend(thread, frame.locked);
}

Value run_native(Thread& thread, InterpretedFrame& frame, Builtin builtin) {
  HandleScope scope(thread);
  Value result = builtin != nullptr ? builtin(thread, frame.slots) : call_native(thread, frame);
  unlock_frame(thread, frame);
  pop_frame(thread);
  return result;
}

// What compiled code came to, when `base` was the top frame as it began.
Progress after_compiled(Thread& thread, const InterpretedFrame* base, Value result) {
  if (thread.top_frame == base) return {nullptr, result};
  return {thread.has_exception() ? &kUnwindStep : thread.top_frame->step + 1, 0};
}

Progress enter_compiled_loop(Thread& thread, CompiledCode& code) {
  InterpretedFrame frame = *thread.top_frame;
  // The code reads them first of all. They are no local, since a suspension would not destroy that.
  static thread_local std::vector<Value> slots;
  slots.assign(frame.slots, end_of(frame));
  pop_frame(thread);
  // The caller sees its arguments again, and they have been overwritten.
  std::fill_n(frame.slots, frame.method->argument_slots, Value(0));
  const InterpretedFrame* base = thread.top_frame;
  return after_compiled(thread, base, the_compiler->enter_loop(thread, code, slots.data(), frame.locked));
}

bool has_reserved_access(Thread& thread) {
  StackWalker frame(thread);
  for (int depth = 0; depth < kReservedDepth && frame.next(); ++depth) {
    if (frame.method().has(kReservedStackAccess)) return true;
  }
  return false;
}

// The library's locks would be left broken by an overflow half way, so their calls may go into the headroom.
Value overflow(Thread& thread, Method& method, const Value* arguments) {
  static thread_local bool is_using_reserve = false;
  if (!is_using_reserve && has_reserved_access(thread)) {
    ExtraStack reserve(thread);
    is_using_reserve = true;
    Value result = call_method(thread, method, arguments);
    is_using_reserve = false;
    return result;
  }
  throw_stack_overflow(thread);
  return 0;
}

Progress call_compiled(Thread& thread, Method& method, Value* arguments) {
  if (!may_enter_compiled(thread)) return {nullptr, overflow(thread, method, arguments)};
  const InterpretedFrame* base = thread.top_frame;
  return after_compiled(thread, base, the_compiler->call(thread, method, arguments));
}

// A catch type that cannot be resolved replaces the exception, and the search goes on.
bool catches(Thread& thread, const Method& method, int catch_type) {
  if (catch_type == 0) return true;
  const Class* caught = resolved_class(method.pool(), catch_type);
  if (caught == nullptr) {
    HandleScope scope(thread);
    Handle exception = scope.keep(take_exception(thread));
    ExtraStack room_to_load(thread);
    caught = resolve_class(thread, method, catch_type);
    if (caught == nullptr) return false;
    thread.pending_exception = exception.get();
  }
  return thread.pending_exception->is_instance_of(*caught);
}

int find_handler(Thread& thread, Method& method, uint32_t bci) {
  for (int index = 0, count = method.handler_count(); index < count; ++index) {
    ExceptionHandler handler = method.handler(index);
    bool covers = bci >= handler.start && bci < handler.end;
    if (covers && catches(thread, method, handler.catch_type)) return handler.target;
  }
  return -1;
}

}  // namespace

Progress start_call(Thread& thread, Method& method, Value* arguments) {
  if (method.compiled.load(std::memory_order_acquire) != nullptr) return call_compiled(thread, method, arguments);
  if (method.successor != nullptr) return start_call(thread, method.latest(), arguments);
  if (method.linker != Linker::kNone) {
    Method* target = linker_target(thread, method, arguments);
    return target != nullptr ? start_call(thread, *target, arguments) : Progress{};
  }
  if (method.is_abstract()) return {throw_new(thread, jdk::abstract_method_error, source_signature(method)), 0};
  const Translation& translation = Translation::of(method);
  if (translation.leaf != nullptr) return {nullptr, translation.leaf(thread, arguments)};
  if (translation.shortcut != nullptr) {
    if (Value result = translation.shortcut(thread, arguments); result.as_int != kUnfinished) return {nullptr, result};
  }

  InterpretedFrame* frame = next_frame(thread);
  if (!has_room(thread, frame, arguments + translation.frame_slots)) {
    return {nullptr, overflow(thread, method, arguments)};
  }
  *frame = {&method, arguments, 0, nullptr, nullptr};
  thread.top_frame = frame;
  if (translation.has_subroutines) separate_references(*frame);
  if (method.is_synchronized()) lock_frame(thread, *frame);
  if (translation.entries == nullptr) return {nullptr, run_native(thread, *frame, translation.builtin)};
  return {begin_bytecode(thread, method), 0};
}

const Step* begin_bytecode(Thread& thread, Method& method) {
  Translation& translation = add_heat(method, tunables::heat_of_call);
  if (translation.profile != nullptr) ++translation.profile->invocations;
  if (!attend_call(thread, method)) return &kUnwindStep;
  const Step* first = go_to(thread, 0, 0);
  if (translation.is_warm && !method.is_synchronized() && !translation.has_subroutines &&
      translation.shortcut == nullptr && method.successor == nullptr) {
    translation.plain_entry.store(translation.entry(0), std::memory_order_release);
  }
  return first;
}

bool attend_call(Thread& thread, Method& method) {
  poll(thread);
  if (heed_requests(thread)) return false;
  MethodProfile* profile = Translation::of(method).profile;
  if (profile != nullptr && profile->invocations >= profile->invocation_limit) {
    the_compiler->method_is_hot(thread, method);
  }
  return true;
}

const Step* link_jump(Thread& thread, const Step& jump) {
  const Method& method = *thread.top_frame->method;
  const Step* next = go_to(thread, jump.target_bci, static_cast<int>(jump.result));
  const Step* target = method.translation.load(std::memory_order_acquire)->entry(jump.target_bci);
  // Another thread may have filled it in, and be about to use it.
  if (target != nullptr)
    std::atomic_ref(const_cast<Step&>(jump).operand).store(low_address(target), std::memory_order_release);
  return next;
}

const Step* confirm(Thread& thread, const Step& step) {
  InterpretedFrame& frame = *thread.top_frame;
  Method& method = *frame.method;
  Instruction instruction = decode(method.bytecode, step.bci);
  auto depth = static_cast<int>(step.result);
  // The test that follows lets null through, whatever its class.
  if (skips_type_test(thread, frame, instruction, depth)) return &step + 1;
  if (!resolve(thread, method, instruction)) return &kUnwindStep;
  if (step.record<std::atomic<uint32_t>>() == step.right.as_long) return &step + 1;
  Translation::warm(method);
  return go_to(thread, instruction.bci, depth);
}

Progress attend_loop(Thread& thread, const Step& jump) {
  InterpretedFrame& frame = *thread.top_frame;
  frame.bci = jump.target_bci;
  poll(thread);
  if (heed_requests(thread)) return {&kUnwindStep, 0};
  MethodProfile* profile = add_heat(*frame.method, 1).profile;
  if (profile != nullptr && profile->back_edges >= profile->back_edge_limit && may_enter_compiled(thread)) {
    if (CompiledCode* code = the_compiler->loop_is_hot(thread, frame)) return enter_compiled_loop(thread, *code);
  }
  return {link_jump(thread, jump), 0};
}

const Step* return_from_subroutine(Thread& thread, ReturnAddress address, int depth) {
  const InterpretedFrame& frame = *thread.top_frame;
  FrameAnalysis::of(*frame.method).note_return(static_cast<int>(frame.bci), address.bci);
  return go_to(thread, address.bci, depth);
}

void abandon_operands(InterpretedFrame& frame) {
  std::fill(frame.slots + Translation::of(*frame.method).stack_base, end_of(frame), Value(0));
}

bool unlock_frame(Thread& thread, InterpretedFrame& frame) {
  Object* locked = std::exchange(frame.locked, nullptr);
  if (locked == nullptr || exit_monitor(thread, locked)) return true;
  if (!frame.method->is_native()) abandon_operands(frame);
  throw_new(thread, jdk::illegal_monitor_state_exception);
  return false;
}

const Step* unwind(Thread& thread, const InterpretedFrame* base) {
  for (; thread.top_frame != base; pop_frame(thread)) {
    InterpretedFrame& frame = *thread.top_frame;
    const Translation& translation = Translation::of(*frame.method);
    abandon_operands(frame);
    if (translation.profile != nullptr) translation.profile->mark(static_cast<int>(frame.bci), MethodProfile::kThrew);
    int handler = find_handler(thread, *frame.method, frame.bci);
    if (handler >= 0) {
      frame.slots[translation.stack_base] = take_exception(thread);
      frame.bci = handler;
      // A handler may cover the code that throws to it, which makes a loop with no jump.
      poll(thread);
      return go_to(thread, handler, 1);
    }
    if (translation.notes_locks) abandon_noted_locks(thread);
    unlock_frame(thread, frame);
  }
  return nullptr;
}

Value call_method(Thread& thread, Method& method, const Value* arguments) {
  ++thread.upcalls;
  Value result = forward_call(thread, method, arguments);
  --thread.upcalls;
  return result;
}

Value forward_call(Thread& thread, Method& method, const Value* arguments) {
  const InterpretedFrame* base = thread.top_frame;
  Value* slots = free_slots(thread);
  if (is_stack_exhausted(thread) || !has_room(thread, next_frame(thread), slots + method.argument_slots)) {
    return overflow(thread, method, arguments);
  }
  std::copy_n(arguments, method.argument_slots, slots);
  Progress progress = start_call(thread, method, slots);
  return progress.step == nullptr ? progress.result : interpret(thread, base, progress.step);
}

Value call_native_method(Thread& thread, Method& method, const Value* arguments) {
  const Translation* translation = method.translation.load(std::memory_order_acquire);
  InterpretedFrame* frame = next_frame(thread);
  Value* slots = free_slots(thread);
  if (translation == nullptr || translation->leaf != nullptr || method.is_synchronized() ||
      is_stack_exhausted(thread) || !has_room(thread, frame, slots + method.argument_slots)) {
    return forward_call(thread, method, arguments);
  }
  // Through volatile, so that these few words are not left to memmove.
  const volatile Value* each = arguments;
  for (size_t i = 0; i < method.argument_slots; ++i) slots[i].as_long = each[i].as_long;
  *frame = {&method, slots, 0, nullptr, nullptr};
  thread.top_frame = frame;
  HandleScope scope(thread);
  Value result = translation->builtin != nullptr ? translation->builtin(thread, slots) : call_native(thread, *frame);
  pop_frame(thread);
  return result;
}

void push_resumed_frame(Thread& thread, Method& method, int bci, Resumption resumption, std::span<const Value> slots,
                        Object* locked) {
  Translation& translation = Translation::warm(method);
  int depth = static_cast<int>(slots.size()) - method.max_locals;
  InterpretedFrame* frame = next_frame(thread);
  *frame = {&method, free_slots(thread), static_cast<uint32_t>(bci), locked,
            resumption_step(method, translation, bci, depth, resumption)};
  // The collector expects the arguments of an awaited call, and finds them null.
  std::fill(std::copy(slots.begin(), slots.end(), frame->slots), end_of(*frame), Value(0));
  thread.top_frame = frame;
}

Value resume_frames(Thread& thread, const InterpretedFrame* base) {
  Progress progress = after_compiled(thread, base, 0);
  return progress.step == nullptr ? progress.result : interpret(thread, base, progress.step);
}

}  // namespace demi
