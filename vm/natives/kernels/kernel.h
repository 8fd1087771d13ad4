// Kernels: the library's hottest loops, written in C++ for both tiers. Each is a leaf builtin that says what memory it
// touches. It stands for an internal method whose callers have checked the arguments. Only a data race, as on a
// StringBuilder, can spoil those, so a kernel keeps within its arrays and throws nothing.
//
// A kernel whose work has no small bound takes Pieces& first (see pieces.h). Compiled code cannot collect in a plain
// function, so there it gets one piece at most, and calls the method if that was not enough.
//
// A shortcut is a kernel in pieces that need not take every case. Before it has changed anything it may decline, by
// returning kUnfinished, and then the method's bytecode does the work, or throws.
#pragma once

#include <algorithm>
#include <cstring>

#include "runtime/threads/pieces.h"
#include "vm/library/builtins.h"

namespace demi {

namespace kernel_detail {

template <auto function, Touch touch>
struct Forms {
  static constexpr bool kIsInPieces = false;
  static constexpr auto kPlain = builtin_detail::Plain<function>::call;
  static constexpr auto kWhole = function;
};

template <typename Result, typename... Parameters, Result (*function)(Pieces&, Parameters...), Touch touch>
struct Forms<function, touch> {
  [[gnu::flatten]] static int32_t first_piece(Parameters... arguments) {
    Pieces pieces{.is_all_or_nothing = touch == Touch::kWrites};
    int32_t result = 0;
    if constexpr (std::is_void_v<Result>) {
      function(pieces, arguments...);
    } else {
      result = function(pieces, arguments...);
    }
    return pieces.has_more ? kUnfinished : result;
  }
  static Result whole(Thread& thread, Parameters... arguments) { return in_pieces<function>(thread, arguments...); }

  static constexpr bool kIsInPieces = true;
  static constexpr auto kPlain = first_piece;
  static constexpr auto kWhole = whole;
};

}  // namespace kernel_detail

template <auto function, Touch touch, Type elements = Type::kVoid>
constexpr BuiltinMethod kernel(std::string_view name, std::string_view descriptor = {}) {
  using Form = kernel_detail::Forms<function, touch>;
  BuiltinMethod method = builtin<Form::kWhole>(name, descriptor);
  // The interpreter can collect at any call, and in_pieces() keeps the arguments, so even that form needs no frame.
  method.plain = &builtin_detail::kPlainFunction<Form::kPlain, touch, elements, Form::kIsInPieces>;
  return method;
}

template <auto function>
constexpr BuiltinMethod shortcut(std::string_view name, std::string_view descriptor) {
  static_assert(kernel_detail::Forms<function, Touch::kWrites>::kIsInPieces);
  BuiltinMethod method = kernel<function, Touch::kWrites>(name, descriptor);
  method.is_shortcut = true;
  return method;
}

// Whether there is an array, with `count` elements from `start` on.
inline bool holds(const Array* array, int32_t start, int64_t count) {
  return array != nullptr && start >= 0 && count >= 0 && start + count <= array->length;
}

// What an array of `Stored` has of the `count` values of type T from `start` on.
template <typename T, typename Stored = T>
std::span<T> within(Array* array, int32_t start = 0, int32_t count = INT32_MAX) {
  size_t size = static_cast<uint32_t>(array->length) * sizeof(Stored) / sizeof(T);
  size_t first = std::min<size_t>(static_cast<uint32_t>(start), size);
  return {array->data<T>() + first, std::min<size_t>(std::max(count, 0), size - first)};
}

inline uint64_t load_word(const void* unaligned) {
  uint64_t word = 0;
  std::memcpy(&word, unaligned, sizeof word);
  return word;
}

}  // namespace demi
