// Methods of the class library that are written in C++. A builtin wins over the method's bytecode, and over whatever
// the JDK's libraries export or register for it. It runs with no JNI transition, inside a handle scope.
//
//   int32_t length_of(Object* array);                                // no Thread&, so a leaf
//   Object* make(Thread& thread, Class& component, int32_t length);
//   constexpr BuiltinMethod kMethods[] = {builtin<length_of>("getLength"), builtin<make>("newArray")};
//   const BuiltinTable kTable(jdk::reflect_array, kMethods);
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "runtime/base/processor.h"
#include "runtime/threads/handles.h"
#include "vm/library/jdk.h"

namespace demi {

enum class Touch : uint8_t { kNothing, kReads, kWrites };

inline constexpr size_t kMostPlainArguments = 6;

// A leaf as compiled code calls it: a C function that has the method's first arguments in its registers, with objects
// as pointers.
struct PlainFunction {
  const void* address;
  Touch touch;
  // Of the arrays that it reads or writes; kVoid for any memory.
  Type elements;
  // The function returns an int, for a void method too, and kUnfinished says that it has changed nothing and the
  // method must be called. It does no harm that a true result may look the same.
  bool is_in_pieces;
};

// What a kernel returns if it has changed nothing, and left its work to the method.
inline constexpr int32_t kUnfinished = INT32_MIN;

struct BuiltinMethod {
  std::string_view name;
  // A pattern: see fits_pattern().
  std::string_view descriptor;
  Builtin function;
  // Set for a leaf, which never throws, blocks, collects or looks at the stack, and so needs no frame.
  const PlainFunction* plain = nullptr;
  // It may decline, and then the method's bytecode runs: see kernel.h.
  bool is_shortcut = false;
  // On a processor that lacks one of these, the method has no builtin.
  Features needed = 0;
  Releases releases{};
  // It gives way where the library has bytecode for the method.
  bool needs_native = false;

  constexpr BuiltinMethod needing(Features features) const {
    BuiltinMethod method = *this;
    method.needed = features;
    return method;
  }
  constexpr BuiltinMethod in(Releases those) const {
    BuiltinMethod method = *this;
    method.releases = those;
    return method;
  }
  constexpr BuiltinMethod native_in(Releases those) const {
    BuiltinMethod method = in(those);
    method.needs_native = true;
    return method;
  }
};

// Defining one at namespace scope registers it. A class may have several.
class BuiltinTable {
 public:
  BuiltinTable(KnownClass& holder, std::span<const BuiltinMethod> methods) noexcept
      : methods_(methods), next_(std::exchange(holder.builtins, this)) {}

  std::span<const BuiltinMethod> methods() const { return methods_; }
  const BuiltinTable* next() const { return next_; }

 private:
  std::span<const BuiltinMethod> methods_;
  const BuiltinTable* next_;
};

// Whether a descriptor starts with the pattern, in which a star stands for any class. So the empty one fits every
// overload.
bool fits_pattern(std::string_view descriptor, std::string_view pattern);

// Null for most methods. It searches, so ask once for each method.
const BuiltinMethod* find_builtin(const Method& method);

// The same, whether or not this processor can run it.
const BuiltinMethod* match_builtin(const Method& method);

// For registerNatives, and the like.
inline void do_nothing() {}

template <auto value>
auto constant() {
  return value;
}

namespace builtin_detail {

// How a value travels in a register.
template <typename T>
using Passed = std::conditional_t<std::is_floating_point_v<T>, T,
                                  std::conditional_t<std::is_pointer_v<T> || std::is_reference_v<T>, Object*, int64_t>>;

template <typename T>
T from_register(Passed<T> value) {
  if constexpr (std::is_same_v<T, Class&>) {
    return class_of_mirror(value);
  } else if constexpr (std::is_same_v<T, Class*>) {
    return value != nullptr ? &class_of_mirror(value) : nullptr;
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<int32_t>(value) != 0;
  } else {
    return static_cast<T>(value);
  }
}

template <typename T>
Passed<T> to_register(T result) {
  if constexpr (std::is_same_v<T, Class*>) {
    return result != nullptr ? result->mirror.get() : nullptr;
  } else if constexpr (std::is_same_v<T, Value>) {
    return result.as_long;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(int32_t)) {
    return Value(static_cast<int32_t>(result)).as_long;
  } else {
    return result;
  }
}

template <typename T>
T from_slot(Value& slot) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Handle(&slot.as_ref);
  } else if constexpr (std::is_same_v<Passed<T>, Object*>) {
    return from_register<T>(slot.as_ref);
  } else if constexpr (std::is_floating_point_v<T> || sizeof(T) == sizeof(Value)) {
    return reinterpret_cast<T&>(slot);
  } else {
    return static_cast<T>(slot.as_int);
  }
}

template <typename... Parameters>
struct Unpacker {
  static constexpr int slot_of(size_t index) {
    std::array<bool, sizeof...(Parameters)> is_wide{(std::is_arithmetic_v<Parameters> && sizeof(Parameters) == 8)...};
    int slot = 0;
    for (size_t i = 0; i < index; ++i) slot += is_wide[i] ? 2 : 1;
    return slot;
  }

  template <auto function, size_t... index, typename... Leading>
  static Value call(std::index_sequence<index...> /*unused*/, [[maybe_unused]] Value* slots, Leading&... leading) {
    auto run = [&] { return function(leading..., from_slot<Parameters>(slots[slot_of(index)])...); };
    if constexpr (std::is_void_v<decltype(run())>) {
      run();
      return 0;
    } else {
      return Value(to_register(run()));
    }
  }
};

template <auto function>
struct Plain;

template <typename Result, typename... Parameters, Result (*function)(Parameters...)>
struct Plain<function> {
  static_assert(sizeof...(Parameters) <= kMostPlainArguments && (!std::is_same_v<Parameters, Handle> && ...));

  static Passed<Result> call(Passed<Parameters>... arguments) {
    if constexpr (std::is_void_v<Result>) {
      function(from_register<Parameters>(arguments)...);
      return 0;
    } else {
      return to_register(function(from_register<Parameters>(arguments)...));
    }
  }
};

template <auto function, Touch touch, Type elements, bool is_in_pieces>
inline const PlainFunction kPlainFunction{reinterpret_cast<const void*>(function), touch, elements, is_in_pieces};

template <auto function, typename Result, typename... Parameters>
constexpr BuiltinMethod adapt(Result (* /*signature*/)(Thread&, Parameters...)) {
  return {{},
          {},
          [](Thread& thread, Value* slots) {
            return Unpacker<Parameters...>::template call<function>(std::index_sequence_for<Parameters...>(), slots,
                                                                    thread);
          },
          nullptr};
}

template <auto function, typename Result, typename... Parameters>
constexpr BuiltinMethod adapt(Result (* /*signature*/)(Parameters...)) {
  return {{},
          {},
          [](Thread& /*thread*/, Value* slots) {
            return Unpacker<Parameters...>::template call<function>(std::index_sequence_for<Parameters...>(), slots);
          },
          &kPlainFunction<Plain<function>::call, Touch::kWrites, Type::kVoid, false>};
}

}  // namespace builtin_detail

// `function` takes a Thread& unless it is a leaf, then the receiver and the arguments, of which the last may be left
// out. A reference is an Object*, an Array* or a Handle; a mirror may be a Class*, or a Class& if it is never null.
// It returns void, a primitive, an Object*, an Array*, or a Class* for its mirror.
template <auto function>
constexpr BuiltinMethod builtin(std::string_view name, std::string_view descriptor = {}) {
  BuiltinMethod method = builtin_detail::adapt<function>(function);
  method.name = name;
  method.descriptor = descriptor;
  return method;
}

}  // namespace demi
