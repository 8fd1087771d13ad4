// The calls that run against the order of the VM's folders. The language makes these cycles: a throw runs a
// constructor, which needs its class linked, which may throw. Each group names the folder that defines it.
#pragma once

#include <array>
#include <string_view>
#include <type_traits>

#include "runtime/threads/handles.h"

namespace demi {

struct CallTarget;

// vm/loader

// From the JDK's image; null if it has none for the boot loader. It runs no Java code and never collects, but it writes
// to mirrors: the caller is not blocked.
Class* load_boot_class(std::string_view name);

// vm/linker

// Links the supertypes, verifies the class, and publishes its vtable.
bool link_class(Thread& thread, Class& klass);

bool initialize_slowly(Thread& thread, Class& klass);

// Links first. It is also true while this very thread is initializing the class, so ask is_initialized() before
// remembering the answer.
inline bool initialize_class(Thread& thread, Class& klass) {
  return klass.is_initialized() || initialize_slowly(thread, klass);
}

// vm/invoke

// These make a new kDirect target at each call, running Java code; resolve_call() keeps the first, or its error. The
// target's method takes the instruction's arguments, receiver included, then the appendix if there is one.
const CallTarget* link_dynamic_call(Thread& thread, Method& caller, int bci);
// `declared` is MethodHandle's or VarHandle's method, and `descriptor` is the call's.
const CallTarget* link_polymorphic_call(Thread& thread, Class& caller, Method& declared, std::string_view descriptor);

// vm/verifier

// Throws VerifyError, or whatever loading a class that the proof needs throws.
bool verify_methods(Thread& thread, PoolUser user, std::span<const Method> methods);
inline bool verify_class(Thread& thread, Class& klass) { return verify_methods(thread, klass, klass.methods); }

// vm/interpreter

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

}  // namespace demi
