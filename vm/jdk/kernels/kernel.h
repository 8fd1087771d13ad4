// Kernels: the library's hottest loops, written in C++ for both tiers. Each is a leaf builtin that compiled code calls
// as a plain function, so it takes at most six integers or references, and returns nothing, a reference, or 32 or 64
// bits. Each stands for an internal method whose callers have checked the arguments. Only a data race, as on a
// StringBuilder, can spoil those, so a kernel keeps within its arrays and throws nothing.
#pragma once

#include <algorithm>
#include <cstring>

#include "vm/jdk/builtins.h"

namespace demi {

enum class Touch : uint8_t { kNothing, kReads, kWrites };

struct Kernel {
  void* function;
  Touch touch;
  // Of the arrays that it reads or writes; kVoid for several types.
  Type elements;
};

template <auto function, Touch touch, Type elements>
inline const Kernel kKernel{reinterpret_cast<void*>(function), touch, elements};

template <auto function, Touch touch, Type elements = Type::kVoid>
constexpr BuiltinMethod kernel(std::string_view name, std::string_view descriptor = {}) {
  BuiltinMethod method = builtin<function>(name, descriptor);
  method.kernel = &kKernel<function, touch, elements>;
  return method;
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
