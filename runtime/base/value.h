// Java's values, as the VM holds them.
#pragma once

#include <bit>
#include <cstdint>

#include "runtime/base/ref.h"

namespace demi {

// Each enumerator is the letter that stands for the type in a descriptor.
enum class Type : char {
  kBoolean = 'Z',
  kByte = 'B',
  kChar = 'C',
  kShort = 'S',
  kInt = 'I',
  kLong = 'J',
  kFloat = 'F',
  kDouble = 'D',
  kRef = 'L',
  kVoid = 'V',
};

constexpr Type type_of_letter(char letter) { return letter == '[' ? Type::kRef : static_cast<Type>(letter); }

// How many local variables or operands a value takes.
constexpr int slot_count(Type type) {
  if (type == Type::kVoid) return 0;
  return type == Type::kLong || type == Type::kDouble ? 2 : 1;
}

// The base-2 logarithm of the bytes that a field or an array element takes.
constexpr int size_shift(Type type) {
  if (type == Type::kBoolean || type == Type::kByte) return 0;
  if (type == Type::kChar || type == Type::kShort) return 1;
  return slot_count(type) + 1;
}

// One local variable, operand, argument or result. A long or a double takes two slots and lies in the first. The upper
// half of a 32-bit value is undefined; a boolean, byte, char or short is held as an int.
union Value {
  int64_t as_long;
  int32_t as_int;
  float as_float;
  double as_double;
  Ref as_ref;

  Value() = default;
  Value(int64_t value) : as_long(value) {}
  Value(int32_t value) : as_long(static_cast<uint32_t>(value)) {}
  Value(bool value) : as_long(value ? 1 : 0) {}
  Value(float value) : as_long(std::bit_cast<uint32_t>(value)) {}
  Value(double value) : as_double(value) {}
  Value(Object* value) : as_long(std::bit_cast<uint32_t>(Ref(value))) {}
};
static_assert(sizeof(Value) == 8 && sizeof(Ref) == size_t{1} << size_shift(Type::kRef));

}  // namespace demi
