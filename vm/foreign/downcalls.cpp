#include "vm/foreign/downcalls.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <vector>

#include "runtime/frames/interpreted_frame.h"
#include "runtime/threads/safepoint.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

// In the library's mask of what to capture. The other bits are for Windows.
constexpr int32_t kCapturesErrno = 4;

struct Argument {
  Storage storage;
  int slot;
  // It is a reference, or null, and the next slot has an offset.
  bool has_base;
};

std::vector<Argument> list_arguments(Object* method_type, Array* moves) {
  Array* types = as_array(jdk::method_type.ptypes.get(method_type));
  std::vector<Argument> arguments;
  for (int32_t i = 0, slot = 0; i < types->length; ++i) {
    const Class& type = class_of_mirror(types->get(i));
    if (Object* move = moves->get(i)) arguments.push_back({Storage::of(move), slot, !type.is_primitive()});
    slot += type.is_primitive() ? slot_count(type.type) : 1;
  }
  return arguments;
}

const Argument* find_role(const std::vector<Argument>& arguments, Storage::Role role) {
  auto found = std::ranges::find(arguments, Storage{Storage::kPlaceholder, role}, &Argument::storage);
  return found != arguments.end() ? &*found : nullptr;
}

bool is_plain(const Argument& argument) {
  const Storage& storage = argument.storage;
  if (storage.kind == Storage::kPlaceholder) return storage.index == Storage::kFunction;
  return !argument.has_base && storage.kind != Storage::kStack && storage != kRaxStorage;
}

void load(StubCode& code, Storage reg, const Argument& argument) {
  argument.has_base ? code.load_heap_address(reg, argument.slot) : code.load(reg, StubCode::slot(argument.slot));
}

// ResultRegisters (const Value* slots)
CodeAddress write_stub(const std::vector<Argument>& arguments, Object* result_registers) {
  constexpr Storage kFirstArgument{Storage::kInteger, 7};
  constexpr Storage kSpare = StubCode::kPointerRegister;
  int32_t stack_bytes = 0;
  for (const Argument& each : arguments) {
    if (each.storage.kind == Storage::kStack)
      stack_bytes = std::max(stack_bytes, each.storage.index + static_cast<int32_t>(sizeof(Value)));
  }
  StubCode code(stack_bytes);
  code.move(StubCode::kSlotsRegister, kFirstArgument);
  for (const Argument& each : arguments) {
    if (each.storage.kind == Storage::kStack) {
      load(code, kSpare, each);
      code.store({StubCode::kFrame, each.storage.index}, kSpare);
    } else if (each.storage.kind != Storage::kPlaceholder) {
      load(code, each.storage, each);
    }
  }
  load(code, kSpare, *find_role(arguments, Storage::kFunction));
  code.call(kSpare);
  const Argument* buffer = find_role(arguments, Storage::kReturnBuffer);
  if (buffer != nullptr) {
    load(code, kSpare, *buffer);
    code.transfer_results(result_registers, StubCode::kPointer,
                          [](StubCode& out, Storage reg, StubCode::Memory place) { out.store(place, reg); });
  }
  return code.install();
}

int64_t make_downcall(Thread& /*thread*/, Object* method_type, Object* /*abi*/, Array* moves, Array* result_registers,
                      bool /*needs_return_buffer*/, int32_t captured, bool needs_transition) {
  std::vector<Argument> arguments = list_arguments(method_type, moves);
  auto call = std::make_unique<Downcall>();
  call->stub = write_stub(arguments, result_registers);
  call->returns_floating =
      result_registers->length == 1 && Storage::of(result_registers->get(0)).kind == Storage::kVector;
  call->is_critical = !needs_transition;
  call->is_plain = std::ranges::all_of(arguments, is_plain);
  const Argument* state = find_role(arguments, Storage::kCapturedState);
  if (state != nullptr && (captured & kCapturesErrno) != 0) {
    call->errno_slot = state->slot;
    call->errno_has_base = state->has_base;
  }
  return call->stub != 0 ? reinterpret_cast<int64_t>(call.release()) : 0;
}

bool free_downcall(int64_t address) {
  std::unique_ptr<Downcall> call(at_address<Downcall>(address));
  StubCode::release(call->stub);
  return true;
}

// The frame keeps the entry point alive.
Value link_to_native(Thread& thread, Value* arguments) {
  return Downcall::of(arguments[thread.top_frame->method->argument_slots - 1].as_ref).run(thread, arguments);
}

constexpr BuiltinMethod kEntryMethods[] = {builtin<do_nothing>("registerNatives"),
                                           builtin<make_downcall>("makeDowncallStub"),
                                           builtin<free_downcall>("freeDowncallStub0")};
const BuiltinTable kEntry(jdk::native_entry_point, kEntryMethods);
constexpr BuiltinMethod kHandleMethods[] = {BuiltinMethod{"linkToNative", {}, link_to_native}.in(since(21))};
const BuiltinTable kHandle(jdk::method_handle, kHandleMethods);
constexpr BuiltinMethod kSupportMethods[] = {builtin<constant<true>>("isSupported0")};
const BuiltinTable kSupport(jdk::foreign_linker_support, kSupportMethods);

}  // namespace

const Downcall& Downcall::of(Object* entry_point) {
  return *at_address<Downcall>(jdk::native_entry_point.downcall_stub_address.get(entry_point));
}

Value Downcall::run(Thread& thread, const Value* arguments) const {
  if (!is_critical) begin_blocking(thread);
  ResultRegisters result = reinterpret_cast<ResultRegisters (*)(const Value*)>(uintptr_t{stub})(arguments);
  if (errno_slot != kNoSlot) {
    const Value* state = arguments + errno_slot;
    char* place =
        errno_has_base ? address_in(state[0].as_ref, state[1].as_long) : address_in(nullptr, state[0].as_long);
    std::memcpy(place, &errno, sizeof(int));
  }
  if (!is_critical) end_blocking(thread);
  return returns_floating ? Value(result.vector) : Value(result.integer);
}

}  // namespace demi
