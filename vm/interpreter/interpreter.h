// Running Java methods from C++, and going on with what compiled code gave up.
#pragma once

#include <array>
#include <span>
#include <type_traits>

#include "runtime/frames/interpreted_frame.h"
#include "runtime/threads/handles.h"

namespace demi {

// Tells the collector of the frames. Boot calls it first.
void initialize_interpreter();

// Runs exactly this method, in whichever tier has it: bytecode, native, builtin or linker; an abstract one throws. It
// does not initialize the holder. `arguments` has method.argument_slots slots, and is read before anything can collect.
Value call_method(Thread& thread, Method& method, const Value* arguments);

// The same, from C++ values: Object*, Handle, bool, int32_t, int64_t, float and double.
template <typename... Arguments>
Value call_java(Thread& thread, Method& method, Arguments... arguments) {
  std::array<Value, 2 * sizeof...(Arguments) + 1> slots{};
  size_t count = 0;
  [[maybe_unused]] auto add = [&]<typename T>(T argument) {
    if constexpr (std::is_same_v<T, Handle>) {
      slots[count] = argument.get();
    } else {
      slots[count] = argument;
    }
    count += std::is_same_v<T, int64_t> || std::is_same_v<T, double> ? 2 : 1;
  };
  (add(arguments), ...);
  return call_method(thread, method, slots.data());
}

enum class Resumption : uint8_t {
  // The instruction at the offset has not begun; its operands are on the stack.
  kExecute,
  // The instruction is a call whose arguments are gone from the stack. The frame above will return to it.
  kAwaitCallee,
  // The pending exception is thrown at the offset. The operand stack may have any depth.
  kThrow,
};

// Pushes the frame of a method that is under way, oldest first. `slots` is all its local variables, then its operand
// stack; the dead ones hold anything. It may use the headroom, and neither fails nor collects.
void push_resumed_frame(Thread& thread, Method& method, int bci, Resumption resumption, std::span<const Value> slots,
                        Object* locked);

// Interprets until the frames above `base` (null for all of them) have returned. The top frame is kThrow if an
// exception is pending, and else kExecute.
Value resume_frames(Thread& thread, const InterpretedFrame* base);

}  // namespace demi
